-- What the `read_cases` have shown, in the order of time: one row per instant, start and end.
-- Nothing in a row depends on a later one, except that `part` numbers the parts of the whole variant.
--
-- Reads `read_cases` (case_id), `cases`, `open_case_ids`, `infixdb_slots` and the inputs of timed_instances.sql.
WITH
instances AS (
    SELECT
        *,
        is_unfinished OR start_time < end_time AS lasts,
        max(end_rank) OVER (PARTITION BY case_id ORDER BY "position" ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW) AS reached
    FROM (
        WITH events AS (SELECT *, NULL AS resource FROM events WHERE case_id IN (FROM read_cases))
        SELECT * EXCLUDE (activity) FROM ({{include variants/timed_instances}})
    )
    JOIN infixdb_slots USING (slot_id)
),
parted AS (
    SELECT *, count(*) FILTER (start_rank > reached) OVER (PARTITION BY case_id ORDER BY "position")::INTEGER AS part FROM instances
),
points AS (
    SELECT case_id, "position", part, activity, start_time AS time, 1 AS step, start_event_id AS event_id FROM parted WHERE lasts
    UNION ALL
    SELECT case_id, "position", part, activity, end_time, -lasts::INTEGER, event_id FROM parted WHERE NOT is_unfinished
)
SELECT
    case_id, variant_id, case_id IN (FROM open_case_ids) AS is_open, part, activity, epoch(time) AS time, step, event_id
FROM points JOIN (SELECT case_id, variant_id FROM cases) USING (case_id)
ORDER BY case_id, points.time, step, "position"
