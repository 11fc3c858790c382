-- Each instance with the positions of those that directly follow it: from the first that starts after
-- it has ended, until one of those has ended too. Those between it and them overlap it.
--
-- Reads `instances` (order_id, position, start_rank, end_rank), ranked as `order_instances` are.
WITH first_ends AS (
    SELECT
        order_id,
        "position" - 1 AS end_rank,
        min(instances.end_rank) OVER (PARTITION BY order_id ORDER BY "position" DESC ROWS UNBOUNDED PRECEDING) AS first_end
    FROM instances
)
SELECT instances.*, instances.end_rank + 1 AS first_successor, coalesce(first_end, instances.end_rank) AS last_successor
FROM instances LEFT JOIN first_ends USING (order_id, end_rank)
