-- The variant that the `kept_instances` of each order make. Their ranks stand in for times.
WITH
source_table AS (
    SELECT order_id AS case_id, activity, to_timestamp(2 * start_rank) AS start_time, to_timestamp(2 * end_rank + 1) AS end_time
    FROM kept_instances
),
arguments AS (SELECT 'sequential' AS back_to_back)
SELECT case_id::INTEGER AS order_id, variant FROM ({{include macros/source_variants}})
