-- The events of one batch of cases, on the clock that orders them. A moment is 1,024 times the
-- microseconds, plus the nanoseconds. In a log without times, an event's place stands for them.
--
-- Reads `events` and `numbered_cases`. `moment` is an integer type that is wide enough.
WITH batch AS (
    SELECT
        event_id, case_key, activity::activity_code AS activity, lifecycle, lifecycle_instance, sort_key, is_date_only,
        epoch_us(start_timestamp)::moment * 1024 + coalesce(start_timestamp_nanos, 0) AS start_moment,
        CASE WHEN $is_timed THEN epoch_us("timestamp") ELSE sort_key END::moment * 1024 + coalesce(timestamp_nanos, 0) AS end_moment
    FROM (
        SELECT
            event_id, case_id, activity, lifecycle, lifecycle_instance, sort_key,
            start_timestamp, start_timestamp_nanos, "timestamp", timestamp_nanos, is_date_only
        FROM events
        WHERE event_id BETWEEN $first_event AND $last_event
    )
    JOIN (FROM numbered_cases WHERE case_key BETWEEN $first_case AND $last_case) USING (case_id)
)
SELECT
    * EXCLUDE (start_moment, end_moment),
    coalesce(start_moment, end_moment) AS started,
    greatest(start_moment, end_moment) AS ended,
    end_moment IS NOT NULL AS has_end
FROM batch
