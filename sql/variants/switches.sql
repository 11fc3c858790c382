-- Each suspend or resume, with the instance that it concerns: the oldest open one.
--
-- Reads `events` and `activity_instances`.
WITH
switches AS (
    SELECT
        event.case_id, event.activity, coalesce(event.lifecycle_instance, '') AS thread,
        event.event_id, event."timestamp" AS "time", transition.effect = 'suspend' AS suspends
    FROM events AS event
    JOIN ({{include variants/transitions}}) AS transition ON transition.word = lower(trim(event.lifecycle))
    WHERE transition.effect IN ('suspend', 'resume') OR transition.is_state
),
instances AS (
    SELECT
        case_id, activity, thread, end_time,
        min(start_time) AS start_time,
        arg_min(instance_id, (start_time, instance_id)) AS instance_id
    FROM activity_instances
    JOIN (SELECT event_id, coalesce(lifecycle_instance, '') AS thread FROM events) ON event_id = start_event_id
    WHERE start_time < end_time
    GROUP BY case_id, activity, thread, end_time
)
SELECT event_id, "time", suspends, instance_id, start_time, end_time
FROM switches
ASOF JOIN instances
    ON switches.case_id = instances.case_id AND switches.activity = instances.activity
    AND switches.thread = instances.thread AND "time" < end_time
WHERE start_time <= "time"
