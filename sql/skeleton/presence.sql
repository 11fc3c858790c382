-- One row per order and activity in it, with the ranks of its first and last instances.
--
-- Reads `instances` (order_id, activity_id, position, start_rank, end_rank).
SELECT
    order_id, activity_id,
    count(*)::INTEGER AS occurrences,
    min(start_rank) AS first_start, min(end_rank) AS first_end,
    max(start_rank) AS last_start, max(end_rank) AS last_end,
    min("position") AS first_position, max("position") AS last_position
FROM instances
GROUP BY order_id, activity_id
