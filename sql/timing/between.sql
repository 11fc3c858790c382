-- The times from $source to $target, each with its case's value of the column `by`, and its state.
-- An open case that is not there yet is `overdue` once $now is more than $within seconds on.
--
-- Reads `activity_instances`, `cases` and `open_case_ids`.
WITH
instances AS (
    SELECT
        instance_id - "position" AS case_key, case_id, "position", activity,
        start_time, end_time, start_rank, end_rank
    FROM activity_instances
    WHERE activity IN ($source, $target)
),
activity_pairs AS (SELECT 1 AS pair_id, $source AS source, $target AS target, $every AS takes_every),
clock AS (SELECT coalesce($now::TIMESTAMPTZ, max(cases.end_time)) AS now FROM cases)
SELECT
    case_id, start_time, end_time, seconds,
    CASE
        WHEN seconds > $within::DOUBLE THEN 'late'
        WHEN seconds IS NOT NULL THEN 'reached'
        WHEN case_id NOT IN (SELECT case_id FROM open_case_ids) THEN 'never'
        WHEN (epoch_us(now) - epoch_us(start_time)) / 1e6 > $within::DOUBLE THEN 'overdue'
        ELSE 'open'
    END AS state,
    split
FROM ({{include timing/time_between}})
JOIN (SELECT case_id, {{by}} AS split FROM cases) USING (case_id)
CROSS JOIN clock
ORDER BY case_key, "position"
