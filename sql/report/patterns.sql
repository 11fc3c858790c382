FROM patterns ORDER BY pattern_id LIMIT $limit
