-- The instances of the kept orders under their names in the skeleton, between [start] and [end],
-- which have no position (Verbeek, Definition 1). `original` is the name in the log.
--
-- Reads `order_instances`, `kept_orders` and `options`.
SELECT order_id, case_count, "position", start_rank, end_rank, original, spellings.activity
FROM order_instances
JOIN ({{include skeleton/spellings}}) AS spellings ON original = order_instances.activity
JOIN kept_orders USING (order_id)
UNION ALL
SELECT order_id, case_count, NULL, rank, rank, NULL, activity
FROM kept_orders, (VALUES ('[start]', 0), ('[end]', 2000000000)) AS artificial (activity, rank)
