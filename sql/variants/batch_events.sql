-- The events of one batch, each on the clock that orders it: nanoseconds, or else its place.
-- A bare date among times of day may mean any moment from `moment` to `last_moment`.
--
-- Reads some `events`, and `numbered_cases`. `nanoseconds` is an integer type that is wide enough.
SELECT
    event_id,
    case_key,
    activity::activity_code AS activity,
    lifecycle,
    lifecycle_instance,
    sort_key,
    start_timestamp AS start_time,
    "timestamp" AS "time",
    epoch_us(start_timestamp)::nanoseconds * 1000 + coalesce(start_timestamp_nanos, 0) AS start_moment,
    coalesce(epoch_us("timestamp")::nanoseconds * 1000 + coalesce(timestamp_nanos, 0), sort_key) AS moment,
    CASE WHEN is_date_only THEN epoch_us(timezone(
        $time_zone::VARCHAR,
        timezone($time_zone::VARCHAR, coalesce("timestamp", start_timestamp)) + INTERVAL 1 DAY
    ))::nanoseconds * 1000 - 1 END AS last_moment
FROM (
    SELECT
        event_id, case_id, activity, lifecycle, lifecycle_instance, sort_key,
        start_timestamp, start_timestamp_nanos, "timestamp", timestamp_nanos, is_date_only
    FROM {{events}}
    WHERE event_id BETWEEN $first_event AND $last_event
)
JOIN (FROM numbered_cases WHERE case_key BETWEEN $first_case AND $last_case) USING (case_id)
