-- The seconds by the $clock that each case takes for its instances in `stretch` (order_id, position), less its
-- waits on `planned_paths`. If it has one of $sequels, only the time up to the last of $endings counts.
WITH
bounds AS MATERIALIZED (
    SELECT
        case_id, min(instance.start_time) AS start_time,
        coalesce(
            CASE WHEN bool_or(activity IN $sequels::VARCHAR[]) THEN max(instance.end_time) FILTER (activity IN $endings::VARCHAR[]) END,
            max(instance.end_time)
        ) AS end_time
    FROM activity_instances AS instance
    JOIN (SELECT case_id, order_id FROM cases) USING (case_id)
    SEMI JOIN stretch USING (order_id, "position")
    GROUP BY case_id
),
planned AS (
    SELECT DISTINCT case_id, wait.start_time, wait.end_time
    FROM waits AS wait SEMI JOIN planned_paths USING (source, target) JOIN bounds USING (case_id)
    WHERE bounds.start_time <= wait.start_time AND wait.end_time <= bounds.end_time
),
spans AS (SELECT *, $clock::VARCHAR AS clock FROM (SELECT *, 1 AS sign FROM bounds UNION ALL SELECT *, -1 FROM planned))
SELECT case_id, round(sum(sign * clock_seconds), 6) AS value FROM ({{include timing/clocked}}) GROUP BY case_id
