-- Activity instances from rows with a start and an end. If one is blank, it is an instant.
CREATE OR REPLACE TEMP TABLE timed_instances AS
SELECT
    case_key,
    activity,
    event_id AS start_event_id,
    event_id AS end_event_id,
    coalesce(batch.start_time, "time") AS start_time,
    coalesce("time", batch.start_time) AS end_time,
    coalesce(batch.start_moment, moment) AS start_moment,
    CASE WHEN "time" IS NULL THEN batch.start_moment ELSE moment END AS end_moment,
    sort_key
FROM ({{include variants/batch_events}}) AS batch
