-- The instances that were suspended, with the time that is left of them. A suspend or resume
-- holds until the next one, or until its instance ends.
--
-- Reads `events` and `activity_instances`.
WITH stretches AS (
    SELECT
        instance_id, suspends,
        epoch_us(end_time) - epoch_us(start_time) AS whole,
        epoch_us(lead("time", 1, end_time) OVER (PARTITION BY instance_id ORDER BY "time", event_id))
            - epoch_us("time") AS length
    FROM ({{include variants/switches}})
)
SELECT instance_id, (whole - sum(length)) / 1e6 AS active_seconds
FROM stretches
WHERE suspends
GROUP BY instance_id, whole
