-- The rows of `pattern_timings`, from those of `pattern_occurrences` in `written_occurrences`.
SELECT
    pattern_id,
    count(occurrence) AS occurrence_count,
    median(duration_seconds) AS median_seconds,
    avg(duration_seconds) AS mean_seconds,
    avg(working_seconds) AS mean_working_seconds,
    avg(waiting_seconds) AS mean_waiting_seconds
FROM patterns LEFT JOIN written_occurrences USING (pattern_id)
GROUP BY pattern_id
ORDER BY pattern_id
