-- The cases that have a value, from the lowest value to the highest.
SELECT coalesce(variant_id, 0) AS variant_id, {{measure}}::DOUBLE AS value
FROM cases
WHERE isfinite({{measure}}::DOUBLE) AND NOT ({{closed_only}} AND case_id IN (FROM open_case_ids))
ORDER BY 2
