SELECT pattern_id, pattern, pattern_contrast.* EXCLUDE (pattern_id)
FROM pattern_contrast JOIN patterns USING (pattern_id)
