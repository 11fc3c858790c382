-- The same as path_waits.sql, in working time.
WITH spans AS (
    SELECT
        source, target, seconds / gap_seconds AS share, 'working' AS clock,
        coalesce(wait.start_time, event.start_timestamp, event."timestamp") AS end_time,
        make_timestamptz(epoch_us(end_time) - (gap_seconds * 1e6)::BIGINT) AS start_time
    FROM ({{include variants/waits}}) AS wait
    JOIN (SELECT event_id, start_timestamp, "timestamp" FROM events) AS event USING (event_id)
)
SELECT source, target, count(*) AS wait_count, sum(seconds) AS total_waiting_seconds, median(seconds) AS median_waiting_seconds
FROM (SELECT source, target, share * clock_seconds AS seconds FROM ({{include timing/clocked}}))
GROUP BY source, target
ORDER BY total_waiting_seconds DESC, source, target
