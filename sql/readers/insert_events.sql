-- Adds the `rows` of source_checked to events, with some `values` in further `columns`. Bad rows go in too,
-- without an id, and end the load. So a good source is read only once.
INSERT INTO events (
    event_id, case_id, activity, "timestamp", start_timestamp, lifecycle, lifecycle_instance,
    timestamp_nanos, start_timestamp_nanos, sort_key, is_date_only, {{columns}}
)
SELECT
    CASE WHEN reason IS NULL THEN event_id END,
    case_id,
    activity,
    ended,
    started,
    lifecycle,
    lifecycle_instance,
    ended_nanos,
    started_nanos,
    CASE WHEN $is_in_order THEN event_id END,
    is_date_only,
    {{values}}
FROM {{rows}};

SELECT count(*) AS bad_rows FROM events WHERE event_id IS NULL;
