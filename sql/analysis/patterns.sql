SELECT pattern_id, pattern, size FROM patterns ORDER BY pattern_id
