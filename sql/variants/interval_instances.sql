-- Activity instances from rows with a start and an end. If one is blank, it is an instant at the
-- other, and unfinished if that is the end.
--
-- Makes `timed_instances` of one batch of events, and adds to `pairing_counts`.
CREATE OR REPLACE TEMP TABLE timed_instances AS
SELECT
    case_key,
    activity,
    event_id AS start_event_id,
    CASE WHEN "time" IS NOT NULL THEN event_id END AS end_event_id,
    coalesce(batch.start_time, "time") AS start_time,
    greatest(batch.start_time, "time") AS end_time,
    coalesce(batch.start_moment, moment) AS start_moment,
    coalesce(last_moment, CASE WHEN "time" IS NULL THEN batch.start_moment ELSE moment END) AS end_moment,
    sort_key,
    false AS is_aborted
FROM ({{include variants/batch_events}}) AS batch;

INSERT INTO pairing_counts
SELECT 'unfinished', NULL, count(*) FROM timed_instances WHERE end_event_id IS NULL;
