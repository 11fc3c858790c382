-- Per order and pair of activities: how many pairs of instances follow each other directly, and how
-- many overlap. An overlap is listed once, with its activities in either order.
--
-- Reads the `instances` of directly_follows.sql, with their `activity`.
WITH
-- Instances that nothing tells apart are paired at once, or a day of much work would be slow.
alike AS MATERIALIZED (
    SELECT order_id, activity, end_rank, last_successor, min("position") AS "position", count(*) AS instances
    FROM ({{include variants/directly_follows}})
    GROUP BY order_id, activity, start_rank, end_rank, last_successor
),
reached AS (SELECT *, unnest(range("position", last_successor + 1))::INTEGER AS later FROM alike)
SELECT
    x.order_id,
    x.activity AS source,
    y.activity AS target,
    later <= x.end_rank AS is_overlap,
    CASE WHEN later = x."position" THEN x.instances * (x.instances - 1) // 2 ELSE x.instances * y.instances END AS pairs
FROM reached AS x JOIN alike AS y ON y.order_id = x.order_id AND y."position" = later
WHERE later > x."position" OR x.instances > 1
