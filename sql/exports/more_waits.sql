-- How many more rows `waits` has than there are instances, found without making them.
--
-- Reads `infixdb_slots` and `infixdb_instances`.
SELECT coalesce(sum(coalesce(befores, 0) - 1), 0) AS more_waits
FROM infixdb_instances
JOIN infixdb_slots USING (slot_id)
LEFT JOIN (SELECT gap_after AS gap_before, count(*) AS befores FROM infixdb_slots GROUP BY 1) USING (gap_before)
