-- Ranks one batch of `timed_instances`, and adds to `activity_instances`, `case_summaries` and,
-- for each order that is new, `order_members`.

CREATE OR REPLACE TEMP TABLE ranked_instances AS
WITH
ordering AS (SELECT $is_strict::BOOLEAN AS is_strict, $breaks_ties::BOOLEAN AS breaks_ties),
instances AS NOT MATERIALIZED (SELECT start_event_id AS instance_key, * FROM timed_instances),
lined_up AS (
    SELECT *, row_number() OVER () AS place, lag(case_key, 1, 0) OVER () < case_key AS is_first
    FROM (
        FROM instances
        JOIN ({{include variants/ranks}}) USING (instance_key)
        JOIN (FROM numbered_cases WHERE case_key BETWEEN $first_case AND $last_case) USING (case_key)
        ORDER BY start_rank, activity, start_time, end_moment, instance_key
    )
)
SELECT
    place, case_key, case_id, activity, start_time, end_time, start_event_id, end_event_id, is_aborted,
    (place - earlier)::INTEGER AS "position",
    (start_rank - earlier)::INTEGER AS start_rank,
    (end_rank - earlier)::INTEGER AS end_rank
FROM (SELECT *, max(CASE WHEN is_first THEN place - 1 END) OVER (ROWS UNBOUNDED PRECEDING) AS earlier FROM lined_up);

CREATE OR REPLACE TEMP TABLE batch_summaries AS {{include variants/fingerprints}};

INSERT INTO activity_instances
SELECT
    $instances_before + place,
    case_id, "position", activity, start_time, end_time, start_rank, end_rank,
    start_event_id, end_event_id, end_event_id IS NULL,
    (epoch_us(end_time) - epoch_us(start_time)) / 1e6, is_aborted, NULL
FROM ranked_instances;

INSERT INTO order_members
SELECT fingerprint, "position", activity, start_rank, end_rank
FROM ranked_instances
JOIN (
    SELECT fingerprint, min(case_key) AS case_key
    FROM batch_summaries ANTI JOIN order_members USING (fingerprint)
    GROUP BY fingerprint
) USING (case_key);

INSERT INTO case_summaries FROM batch_summaries;
