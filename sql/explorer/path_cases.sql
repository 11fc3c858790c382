-- The cases in which one activity directly follows another, on a map of some activities.
-- A source of NULL is the start, and a target of NULL the end.
--
-- Reads `orders`, `order_instances` and `cases`.
WITH
instances AS (
    SELECT order_id, activity, start_rank, end_rank
    FROM order_instances WHERE list_contains($activities::VARCHAR[], activity)
    UNION ALL
    SELECT order_id, NULL, rank, rank FROM orders, (VALUES (-1), (2147483647)) AS terminals (rank)
),
-- What starts after an instance follows it directly, until the first of those has ended.
successors AS (
    SELECT
        order_id,
        start_rank,
        min(min(end_rank)) OVER (PARTITION BY order_id ORDER BY start_rank DESC) AS first_end
    FROM instances
    GROUP BY order_id, start_rank
),
sources AS (FROM instances WHERE activity IS NOT DISTINCT FROM $source::VARCHAR),
targets AS (FROM instances WHERE activity IS NOT DISTINCT FROM $target::VARCHAR)
SELECT case_id FROM cases WHERE order_id IN (
    SELECT sources.order_id
    FROM sources
    ASOF JOIN successors ON sources.order_id = successors.order_id AND sources.end_rank < successors.start_rank
    ASOF JOIN targets ON sources.order_id = targets.order_id AND sources.end_rank < targets.start_rank
    WHERE targets.start_rank <= first_end
)
