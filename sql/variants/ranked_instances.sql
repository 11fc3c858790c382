-- Ranks one batch of `timed_instances`, and adds to `activity_instances`, `case_summaries` and,
-- for each order that is new, `order_members`.

CREATE OR REPLACE TEMP TABLE ranked_instances AS
WITH
ordering AS (SELECT $is_strict::BOOLEAN AS is_strict, $breaks_ties::BOOLEAN AS breaks_ties),
instances AS NOT MATERIALIZED (SELECT start_event_id AS instance_key, * FROM timed_instances)
SELECT
    case_key, "position", activity, start_time, end_time,
    start_rank, end_rank, start_event_id, end_event_id, is_aborted
FROM ({{include variants/ranks}});

CREATE OR REPLACE TEMP TABLE batch_summaries AS {{include variants/fingerprints}};

INSERT INTO activity_instances
WITH batch_cases AS (
    SELECT
        case_key,
        case_id,
        (SELECT count(*) FROM activity_instances) - instance_count
            + sum(instance_count) OVER (ORDER BY case_key)::BIGINT AS instances_before
    FROM batch_summaries
    JOIN (FROM numbered_cases WHERE case_key BETWEEN $first_case AND $last_case) USING (case_key)
)
SELECT
    instances_before + "position" AS instance_id,
    case_id, "position", activity, start_time, end_time, start_rank, end_rank,
    start_event_id, end_event_id, end_event_id IS NULL,
    (epoch_us(end_time) - epoch_us(start_time)) / 1e6, is_aborted, NULL
FROM ranked_instances JOIN batch_cases USING (case_key)
ORDER BY instance_id;

INSERT INTO order_members
SELECT fingerprint, "position", activity, start_rank, end_rank
FROM ranked_instances
JOIN (
    SELECT fingerprint, min(case_key) AS case_key
    FROM batch_summaries ANTI JOIN order_members USING (fingerprint)
    GROUP BY fingerprint
) USING (case_key);

INSERT INTO case_summaries FROM batch_summaries;
