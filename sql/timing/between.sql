-- The times from any of $sources to any of $targets, each with its case's `split`, and its state.
-- An open case that is not there yet is `overdue` once $now is more than $within seconds on, by the $clock.
--
-- Reads `activity_instances`, `cases`, `splits` (case_id, split), `open_case_ids` and `infixdb_working_time`.
WITH
instances AS (
    SELECT
        instance_id - "position" AS case_key, case_id, "position", activity,
        start_time, end_time, start_rank, end_rank
    FROM activity_instances
    WHERE activity IN (SELECT unnest($sources::VARCHAR[] || $targets::VARCHAR[]))
),
activity_pairs AS (
    SELECT 1 AS pair_id, source, target, $every AS takes_every
    FROM unnest($sources::VARCHAR[]) AS s (source), unnest($targets::VARCHAR[]) AS t (target)
),
log_end AS (SELECT coalesce($now::TIMESTAMPTZ, max(cases.end_time)) AS now FROM cases),
spans AS (
    SELECT
        case_key, case_id, "position", start_time, coalesce(end_time, now) AS end_time,
        seconds IS NOT NULL AS is_reached, $clock::VARCHAR AS clock
    FROM ({{include timing/time_between}}), log_end
)
SELECT
    case_id, start_time,
    CASE WHEN is_reached THEN end_time END AS end_time,
    CASE WHEN is_reached THEN clock_seconds END AS seconds,
    CASE
        WHEN is_reached AND clock_seconds > $within::DOUBLE THEN 'late'
        WHEN is_reached THEN 'reached'
        WHEN case_id NOT IN (SELECT case_id FROM open_case_ids) THEN 'never'
        WHEN clock_seconds > $within::DOUBLE THEN 'overdue'
        ELSE 'open'
    END AS state,
    split
FROM ({{include timing/clocked}})
JOIN splits USING (case_id)
ORDER BY case_key, "position"
