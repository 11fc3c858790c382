-- Stores the `activity_instances` of format 2 as slots, instances and pauses, with the ranks that they
-- have. Cases whose slots would be equal share those of the first.
CREATE TEMP TABLE old_instances AS
WITH instances AS NOT MATERIALIZED (
    SELECT
        instance_id AS slot_id, instance_id - "position" AS case_key, "position", activity, start_rank, end_rank,
        epoch_us(start_time) AS started, epoch_us(end_time) AS ended,
        start_event_id, end_event_id, is_unfinished, is_aborted
    FROM activity_instances
)
FROM ({{include variants/gaps}});

CREATE TEMP TABLE first_cases AS
SELECT case_key, min(case_key) OVER (PARTITION BY digest) AS first_case
FROM (
    SELECT
        case_key,
        sum(md5_number_lower(concat(
            "position", ',', start_rank, ',', end_rank, ',', gap_before - case_key, ',', gap_after - case_key,
            ',', is_unfinished, is_aborted, activity
        ))) AS digest
    FROM old_instances
    GROUP BY case_key
);

INSERT INTO infixdb_slots
SELECT slot_id, "position", activity, start_rank, end_rank, is_unfinished, is_aborted, false, gap_before, gap_after
FROM old_instances
WHERE case_key IN (SELECT first_case FROM first_cases)
ORDER BY slot_id;

INSERT INTO infixdb_instances
SELECT
    own.slot_id,
    first_case + own."position",
    coalesce(own.end_event_id, own.start_event_id),
    CASE WHEN own.start_event_id <> own.end_event_id THEN own.start_event_id END,
    CASE WHEN own.start_event_id <> own.end_event_id THEN make_timestamptz(own.started) END,
    (own.started - ready.ended) / 1e6
FROM old_instances AS own
JOIN first_cases USING (case_key)
LEFT JOIN (SELECT slot_id, ended FROM old_instances) AS ready ON ready.slot_id = own.gap_before
ORDER BY own.slot_id;

INSERT INTO infixdb_pauses SELECT instance_id, active_seconds, pauses FROM activity_instances WHERE pauses NOTNULL;

DROP TABLE old_instances;
DROP TABLE first_cases;
