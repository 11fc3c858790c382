-- One row per order and activity in it, with the ranks of its first and last instances.
--
-- Reads `order_instances`.
SELECT
    order_id, activity,
    min(start_rank) AS first_start, min(end_rank) AS first_end,
    max(start_rank) AS last_start, max(end_rank) AS last_end
FROM order_instances
GROUP BY order_id, activity
