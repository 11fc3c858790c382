-- The events that a sub-log gets: all those of its instances, and some that belong to none.
--
-- Reads `events`, `activity_instances`, `chosen_cases`, `chosen_instances` and `eligible_events`.
WITH
placed AS NOT MATERIALIZED (
    SELECT
        event_id, case_id, activity, lifecycle, coalesce(lifecycle_instance, '') AS thread,
        coalesce(epoch_us("timestamp"), sort_key) AS moment
    FROM events
),
endpoints AS (SELECT unnest([start_event_id, end_event_id]) AS event_id FROM activity_instances),
others AS (
    SELECT placed.*, effect IN ('suspend', 'resume') OR is_state AS is_switch
    FROM placed
    SEMI JOIN chosen_cases USING (case_id)
    ANTI JOIN endpoints USING (event_id)
    JOIN ({{include variants/transitions}}) ON word = lower(trim(lifecycle))
),
switches AS (FROM others WHERE is_switch),
starts AS (
    SELECT case_id, activity, thread, moment, max(instance_id) AS instance_id
    FROM (SELECT instance_id, start_event_id AS event_id FROM activity_instances)
    JOIN placed USING (event_id)
    SEMI JOIN switches USING (case_id, activity, thread)
    GROUP BY ALL
),
-- A suspend or resume that interrupts no instance, as after an unfinished start, goes with the latest.
owned AS (
    SELECT event_id, coalesce(interrupted.instance_id, starts.instance_id) AS instance_id
    FROM switches
    ASOF JOIN starts USING (case_id, activity, thread, moment)
    LEFT JOIN ({{include variants/switches}}) AS interrupted USING (event_id)
),
of_instances AS (
    SELECT start_event_id AS event_id FROM chosen_instances
    UNION ALL
    SELECT end_event_id FROM chosen_instances WHERE end_event_id <> start_event_id
    UNION ALL
    SELECT event_id FROM owned SEMI JOIN chosen_instances USING (instance_id)
),
spans AS (
    SELECT case_id, min(moment) AS first_moment, max(moment) AS last_moment
    FROM placed SEMI JOIN of_instances USING (event_id)
    WHERE $cuts_start OR $cuts_end
    GROUP BY case_id
)
FROM of_instances
UNION ALL
SELECT event_id
FROM others
ANTI JOIN owned USING (event_id)
SEMI JOIN eligible_events USING (event_id)
LEFT JOIN spans USING (case_id)
WHERE (NOT $cuts_start OR first_moment <= moment) AND (NOT $cuts_end OR moment <= last_moment)
