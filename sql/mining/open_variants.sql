-- The variant of each open case, or 0 if it has none.
--
-- Reads `cases` and `open_case_ids`.
SELECT coalesce(variant_id, 0) AS variant_id
FROM cases
WHERE case_id COLLATE C IN (SELECT case_id FROM open_case_ids)
