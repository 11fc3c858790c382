-- The median duration of the closed cases that hold each of `shown_patterns`.
SELECT pattern_id, median(duration_seconds) AS median_seconds
FROM (SELECT DISTINCT pattern_id, variant_id FROM pattern_matches SEMI JOIN shown_patterns USING (pattern_id))
JOIN (SELECT variant_id, duration_seconds FROM cases ANTI JOIN open_case_ids USING (case_id)) USING (variant_id)
GROUP BY pattern_id
