-- The cases that have a path or an overlap of the map of some $activities, as order_paths.sql names it.
WITH shown_instances AS MATERIALIZED ({{include timing/shown_instances}})
SELECT case_id, waiting_seconds
FROM (SELECT case_id, order_id FROM cases)
LEFT JOIN (
    SELECT case_id, sum(seconds) AS waiting_seconds
    FROM waits
    WHERE NOT $is_overlap AND source = $source::VARCHAR AND target = $target::VARCHAR
    GROUP BY case_id
) USING (case_id)
WHERE order_id IN (
    SELECT order_id
    FROM ({{include timing/order_paths}})
    WHERE is_overlap = $is_overlap AND source IS NOT DISTINCT FROM $source::VARCHAR AND target IS NOT DISTINCT FROM $target::VARCHAR
)
AND ($target::VARCHAR NOTNULL OR case_id NOT IN (SELECT case_id FROM open_case_ids))
