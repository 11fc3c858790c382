-- The `activity_instances` of format 1, with the columns that format 2 adds. Reads `events` too.
SELECT
    instance.*,
    coalesce(suspended.active_seconds, (epoch_us(end_time) - epoch_us(start_time)) / 1e6) AS active_seconds,
    aborts.event_id IS NOT NULL AS is_aborted,
    suspended.pauses
FROM activity_instances AS instance
LEFT JOIN ({{include variants/suspensions}}) AS suspended USING (instance_id)
LEFT JOIN (
    SELECT event.event_id
    FROM events AS event
    JOIN ({{include variants/transitions}}) AS transition ON transition.word = lower(trim(event.lifecycle))
    WHERE transition.effect = 'abort' AND event.start_timestamp IS NULL
) AS aborts ON aborts.event_id = end_event_id
