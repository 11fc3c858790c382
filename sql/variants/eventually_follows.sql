-- Per order and ordered pair of its activities: how many pairs of instances follow each other.
-- Pairs of instances are never formed: each one looks up running totals.
--
-- Reads `instances` (order_id, activity, start_rank, end_rank).
WITH
-- For each rank: how many instances of an activity ended before it.
ended AS (
    SELECT order_id, source, sources, unnest(range(end_rank + 1, next_end + 1))::INTEGER AS start_rank
    FROM (
        SELECT
            order_id,
            activity AS source,
            end_rank,
            count(*) OVER so_far AS sources,
            lead(end_rank, 1, last_rank) OVER so_far AS next_end
        FROM instances
        JOIN (SELECT order_id, max(start_rank) AS last_rank FROM instances GROUP BY order_id) USING (order_id)
        WINDOW so_far AS (PARTITION BY order_id, activity ORDER BY end_rank ASC ROWS UNBOUNDED PRECEDING)
    )
)
SELECT order_id, source, activity AS target, sum(sources)::BIGINT AS pairs
FROM ended JOIN instances USING (order_id, start_rank)
GROUP BY order_id, source, activity
