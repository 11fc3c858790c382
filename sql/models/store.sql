INSERT INTO pattern_fit SELECT pattern_id, fits, reason FROM verdicts;

SELECT pattern_id, pattern, support, share, fits, reason
FROM pattern_fit JOIN patterns USING (pattern_id)
ORDER BY pattern_id
