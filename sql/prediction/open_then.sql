-- The cases that the estimate would have taken for open at an earlier time, $now.
--
-- Reads `earlier_points`: the rows of points.sql up to then, with their number as `point`.
WITH
events AS (
    SELECT point AS event_id, case_id, activity, NULL::TIMESTAMPTZ AS start_timestamp, to_timestamp(time) AS "timestamp"
    FROM earlier_points
    WHERE step < 1
),
infixdb_instances AS (SELECT event_id AS instance_id, event_id, start_timestamp AS start_time FROM events),
cases AS (
    SELECT case_id, count(*) AS instance_count, min("timestamp") AS start_time, max("timestamp") AS end_time
    FROM events
    GROUP BY case_id
)
FROM ({{include variants/open_cases}})
