-- The paths and overlaps of each order, among the `shown_instances`. A source of NULL is the start,
-- and a target of NULL the end.
WITH
instances AS NOT MATERIALIZED (FROM shown_instances),
sizes AS (SELECT order_id, max(end_rank) AS end_rank FROM instances GROUP BY order_id),
paths AS (
    FROM ({{include variants/neighbours}})
    UNION ALL
    SELECT order_id, NULL, activity, false, 1 FROM instances WHERE start_rank = 1
    UNION ALL
    SELECT order_id, activity, NULL, false, 1 FROM instances JOIN sizes USING (order_id, end_rank)
    UNION ALL
    SELECT order_id, NULL, NULL, false, 1 FROM orders ANTI JOIN sizes USING (order_id)
)
SELECT
    order_id,
    CASE WHEN is_overlap THEN least(source, target) ELSE source END AS source,
    CASE WHEN is_overlap THEN greatest(source, target) ELSE target END AS target,
    is_overlap,
    sum(pairs)::BIGINT AS pairs
FROM paths
GROUP BY ALL
