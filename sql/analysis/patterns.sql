SELECT pattern_id, pattern, size, hash(activities) AS activities_hash
FROM patterns
ORDER BY pattern_id
