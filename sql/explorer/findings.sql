SELECT pattern, pattern_contrast.*
FROM pattern_contrast JOIN patterns USING (pattern_id)
WHERE finding IS NOT NULL
ORDER BY finding
