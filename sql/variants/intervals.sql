-- Activity instances from rows with a start and an end. If one is blank, it is an instant.
CREATE TEMP VIEW timed_instances AS
WITH moments AS (
    SELECT
        *,
        epoch_us(start_timestamp)::HUGEINT * 1000 + coalesce(start_timestamp_nanos, 0) AS started,
        epoch_us("timestamp")::HUGEINT * 1000 + coalesce(timestamp_nanos, 0) AS ended
    FROM (
        SELECT
            event_id, case_id, activity, sort_key,
            start_timestamp, start_timestamp_nanos, "timestamp", timestamp_nanos
        FROM events
    )
)
SELECT
    case_id,
    activity,
    event_id AS start_event_id,
    event_id AS end_event_id,
    coalesce(start_timestamp, "timestamp") AS start_time,
    coalesce("timestamp", start_timestamp) AS end_time,
    coalesce(started, ended) AS start_moment,
    coalesce(ended, started) AS end_moment,
    sort_key
FROM moments
