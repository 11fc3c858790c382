-- The cases with work that is still running at the log's last time, $now.
--
-- An instance without an end is running, unless it is older than any case has become, which only a log
-- that $shows_the_usual can tell. If its activity has such instances, and never an end, the log just does not record one.
--
-- Reads `cases`, `infixdb_slots` and the inputs of timed_instances.sql.
WITH unfinished AS MATERIALIZED (
    WITH
    infixdb_instances AS MATERIALIZED (FROM infixdb_instances SEMI JOIN (FROM infixdb_slots WHERE is_unfinished) USING (slot_id)),
    events AS (SELECT *, NULL AS resource FROM events)
    SELECT
        case_id, activity,
        epoch_us($now::TIMESTAMPTZ) - epoch_us(start_time) > (SELECT max(epoch_us(cases.end_time) - epoch_us(cases.start_time)) FROM cases)
            AND $shows_the_usual AS is_abandoned
    FROM ({{include variants/timed_instances}})
)
SELECT DISTINCT case_id
FROM unfinished
WHERE NOT is_abandoned AND (
    activity NOT IN (SELECT activity FROM unfinished WHERE is_abandoned)
    OR activity IN (SELECT activity FROM infixdb_slots WHERE NOT is_unfinished)
)
