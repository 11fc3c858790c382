-- The cases that have a path of the map of some $activities, as order_paths.sql names it.
WITH shown_instances AS MATERIALIZED ({{include timing/shown_instances}})
SELECT case_id
FROM cases
WHERE order_id IN (
    SELECT order_id
    FROM ({{include timing/order_paths}})
    WHERE NOT is_overlap AND source IS NOT DISTINCT FROM $source::VARCHAR AND target IS NOT DISTINCT FROM $target::VARCHAR
)
AND ($target::VARCHAR NOTNULL OR case_id NOT IN (SELECT case_id FROM open_case_ids))
