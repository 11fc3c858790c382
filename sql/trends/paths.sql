-- The $limit paths and overlaps that most cases have, each with its orders. Overlaps come first.
WITH shown_instances AS NOT MATERIALIZED (FROM order_instances)
SELECT
    coalesce(source, '[start]') || CASE WHEN is_overlap THEN ' || ' ELSE ' -> ' END || coalesce(target, '[end]') AS item,
    list(order_id) AS orders
FROM ({{include timing/order_paths}}) JOIN orders USING (order_id)
GROUP BY source, target, is_overlap
QUALIFY row_number() OVER (ORDER BY sum(case_count) DESC, item) <= $limit
ORDER BY is_overlap DESC, item
