-- The rows of the subquery `listed`, each with the columns of its case.
SELECT listed.*, cases.* EXCLUDE (case_id, variant_id, order_id, instance_count)
FROM ({{listed}}) AS listed
JOIN cases USING (case_id)
WHERE NOT $closed OR case_id NOT IN (SELECT case_id FROM open_case_ids)
ORDER BY {{order}} NULLS LAST, cases.duration_seconds DESC NULLS LAST, case_id
