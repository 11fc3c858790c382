-- The handovers as the paths of a map, with their waits by the $clock.
WITH spans AS (
    SELECT
        *, $clock::VARCHAR AS clock, gap_end AS end_time,
        make_timestamptz(epoch_us(gap_end) - (gap_seconds * 1e6)::BIGINT) AS start_time
    FROM ({{include timing/handovers}})
)
SELECT
    source, target, count(*) AS pair_count, count(DISTINCT case_key) AS case_count,
    CASE WHEN count(gap_end) > 0 THEN count(seconds) END AS wait_count,
    CASE WHEN count(gap_end) > 0 THEN coalesce(sum(seconds), 0) END AS total_waiting_seconds,
    median(seconds) AS median_waiting_seconds
FROM (SELECT *, share * clock_seconds AS seconds FROM ({{include timing/clocked}}))
GROUP BY source, target
ORDER BY pair_count DESC, source, target
