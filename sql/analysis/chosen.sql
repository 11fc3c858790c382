-- Like measured.sql, with 1 for the chosen cases and 0 for the others.
SELECT
    coalesce(variant_id, 0) AS variant_id,
    (case_id IN (SELECT case_id FROM chosen_cases))::DOUBLE AS value
FROM cases
ORDER BY 2
