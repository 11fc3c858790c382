-- Fills events from source_checked. Bad rows go in too, without an id, and end the load. So a good
-- source is read only once.
INSERT INTO events
SELECT
    CASE WHEN reason IS NULL THEN number END,
    case_id,
    activity,
    ended,
    started,
    lifecycle,
    lifecycle_instance,
    ended_nanos,
    started_nanos,
    {{sort_key}},
    is_date_only,
    {{attributes}}
FROM {{rows}}
{{order}};

SELECT count(*) AS bad_rows FROM events WHERE event_id IS NULL;
