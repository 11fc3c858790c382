SELECT pattern_id, pattern FROM patterns ORDER BY pattern_id
