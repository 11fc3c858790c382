-- The causes of the waits of a trial log's cases. They are found in the whole log, whose `wait_causes`
-- and `path_causes` stand in braces, since a queue or a batch is made of other cases too.
CREATE VIEW wait_causes AS FROM {{wait_causes}} SEMI JOIN cases USING (case_id);

CREATE TABLE path_causes AS
SELECT own.*, path_id, timer_length_seconds, batch_size, queue_sign, weekdays, quarter_hours
FROM (
    SELECT
        source, target, sum(seconds) AS seconds,
        sum(seconds * (cause = 'planned')::INTEGER) AS planned_seconds,
        sum(seconds * (cause = 'timer')::INTEGER) AS timer_seconds,
        sum(seconds * (cause = 'batch')::INTEGER) AS batch_seconds,
        sum(seconds * (cause = 'off_hours')::INTEGER) AS off_hours_seconds,
        sum(seconds * (cause = 'queue')::INTEGER) AS queue_seconds,
        sum(seconds * (cause = 'other')::INTEGER) AS other_seconds
    FROM wait_causes
    GROUP BY source, target
) AS own
JOIN {{path_causes}} USING (source, target);
