-- The positions of the instances that make a path or an overlap in one case, on the map of some $activities.
WITH
order_instances AS MATERIALIZED (FROM order_instances WHERE order_id = (SELECT order_id FROM cases WHERE case_id = $case_id)),
instances AS MATERIALIZED ({{include timing/shown_instances}}),
pairs AS (
    SELECT x."position" AS earlier, y."position" AS later
    FROM ({{include variants/directly_follows}}) AS x
    JOIN instances AS y ON y."position" > x."position" AND y."position" <= x.last_successor
    WHERE (y."position" < x.first_successor) = $is_overlap AND (
        (x.activity = $source::VARCHAR AND y.activity = $target::VARCHAR)
        OR ($is_overlap AND y.activity = $source::VARCHAR AND x.activity = $target::VARCHAR)
    )
),
-- Leaving activities out moves an instance, but not among those of its own activity.
turns AS (
    SELECT *, row_number() OVER (PARTITION BY activity ORDER BY "position") AS turn FROM instances
    QUALIFY "position" IN (SELECT unnest([earlier, later]) FROM pairs)
        OR ($source::VARCHAR ISNULL AND activity = $target::VARCHAR AND start_rank = 1)
        OR ($target::VARCHAR ISNULL AND activity = $source::VARCHAR AND end_rank = max(end_rank) OVER ())
)
SELECT "position"
FROM (SELECT *, row_number() OVER (PARTITION BY activity ORDER BY "position") AS turn FROM order_instances)
SEMI JOIN turns USING (activity, turn)
