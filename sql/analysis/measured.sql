-- The cases that have a value, from the lowest value to the highest.
SELECT coalesce(variant_id, 0) AS variant_id, {{measure}}::DOUBLE AS value
FROM cases
WHERE isfinite({{measure}}::DOUBLE)
ORDER BY 2
