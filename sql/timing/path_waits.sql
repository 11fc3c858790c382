-- The waits of each path.
SELECT source, target, count(*) AS wait_count, sum(seconds) AS total_waiting_seconds, median(seconds) AS median_waiting_seconds
FROM ({{include variants/waits}})
GROUP BY source, target
ORDER BY total_waiting_seconds DESC, source, target
