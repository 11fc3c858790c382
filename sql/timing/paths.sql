-- The paths and overlaps of a map. Only closed cases go to the end.
WITH
order_paths AS MATERIALIZED ({{include timing/order_paths}}),
weights AS MATERIALIZED (
    SELECT order_id, sum(case_count) AS cases, sum(case_count) FILTER (NOT is_open) AS closed_cases
    FROM ({{include variants/order_groups}})
    GROUP BY order_id
),
totals AS (
    SELECT source, target, is_overlap, sum(pairs * weight)::BIGINT AS pair_count, sum(weight)::BIGINT AS case_count
    FROM (SELECT *, if(target IS NULL, closed_cases, cases) AS weight FROM order_paths JOIN weights USING (order_id))
    WHERE weight > 0
    GROUP BY source, target, is_overlap
),
loops AS (
    SELECT source, target, sum(cases)::BIGINT AS loop_case_count
    FROM (
        SELECT order_id, least(source, target) AS source, greatest(source, target) AS target
        FROM order_paths
        WHERE NOT is_overlap AND source <> target
        GROUP BY ALL
        HAVING count(*) = 2
    )
    JOIN weights USING (order_id)
    GROUP BY source, target
)
SELECT * REPLACE (coalesce(loop_case_count, 0) AS loop_case_count)
FROM totals LEFT JOIN loops USING (source, target)
ORDER BY pair_count DESC, source, target
