-- Ranks one batch of `timed_instances`, and adds to `activity_instances`, `case_summaries` and,
-- for each order that is new, `order_members`.

-- row_number() would leave the end of the sort, or the insert, to one thread. So rowid numbers them.
CREATE OR REPLACE TEMP TABLE sorted_instances AS
WITH
ordering AS (SELECT $is_strict::BOOLEAN AS is_strict, $breaks_ties::BOOLEAN AS breaks_ties),
instances AS NOT MATERIALIZED (SELECT start_event_id AS instance_key, * FROM timed_instances),
points AS MATERIALIZED ({{include variants/points}}),
placed AS NOT MATERIALIZED (SELECT *, row_number() OVER () AS place FROM points),
case_offsets AS (
    SELECT case_key, case_id, (sum(size) OVER (ORDER BY case_key ROWS UNBOUNDED PRECEDING) - size)::INTEGER AS earlier
    -- The planner expects far too few ranks. HAVING makes it expect still fewer cases, and hash those.
    FROM (SELECT case_key, count(*) AS size FROM instances GROUP BY case_key HAVING size > 0)
    JOIN (FROM numbered_cases WHERE case_key BETWEEN $first_case AND $last_case) USING (case_key)
)
SELECT
    is_aborted, case_key, case_id, activity, start_time, end_time, start_event_id, end_event_id, earlier,
    start_rank - earlier AS start_rank,
    end_rank - earlier AS end_rank
FROM (
    FROM instances JOIN case_offsets USING (case_key) JOIN ({{include variants/ranks}}) USING (instance_key)
    ORDER BY start_rank, activity, start_time, end_moment, instance_key
);

SET VARIABLE first_row = (SELECT min(rowid) FROM sorted_instances);
CREATE OR REPLACE TEMP VIEW ranked_instances AS
SELECT *, (rowid - getvariable('first_row') + 1)::INTEGER AS place, place - earlier AS "position"
FROM sorted_instances;

CREATE OR REPLACE TEMP TABLE batch_summaries AS {{include variants/fingerprints}};

INSERT INTO activity_instances
SELECT
    $instances_before::BIGINT + place,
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
