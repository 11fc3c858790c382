-- Activity instances from rows with a start and an end. If one is blank, it is an instant at the
-- other, and unfinished if that is the end.
--
-- Makes `timed_instances` from `representatives`.
CREATE OR REPLACE TEMP TABLE timed_instances AS
SELECT
    case_key, activity, event_key AS first_event, event_key AS last_event, started, ended, start_moment, end_moment,
    sort_key, NOT has_end AS is_unfinished, false AS is_aborted, false AS had_choice
FROM representatives
