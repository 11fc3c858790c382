-- The instances that were suspended: when, and the time that is left of them. A suspend or resume
-- holds until the next one, or until its instance ends.
--
-- Reads `events` and `activity_instances`.
WITH stretches AS (
    SELECT
        instance_id, suspends, event_id, "time",
        epoch_us(end_time) - epoch_us(start_time) AS whole,
        lead("time", 1, end_time) OVER (PARTITION BY instance_id ORDER BY "time" ASC, event_id ASC) AS until
    FROM ({{include variants/switches}})
)
SELECT
    instance_id,
    (whole - sum(epoch_us(until) - epoch_us("time"))) / 1e6 AS active_seconds,
    flatten(list(["time", until] ORDER BY "time" ASC, event_id ASC)) AS pauses
FROM stretches
WHERE suspends
GROUP BY instance_id, whole
