-- Fills activity_instances from `timed_instances`, and sums up each of `source_cases`.

CREATE TEMP TABLE numbered_cases AS
SELECT case_id, row_number() OVER () AS case_key FROM source_cases;

CREATE TEMP TABLE ranked_instances AS
WITH
ordering AS (SELECT $is_strict::BOOLEAN AS is_strict, $breaks_ties::BOOLEAN AS breaks_ties),
instances AS (
    SELECT
        start_event_id AS instance_key,
        case_key,
        timed_instances.* EXCLUDE (case_id) REPLACE (
            coalesce(epoch_us(date_trunc($granularity::VARCHAR, start_time)), start_moment) AS start_moment,
            coalesce(epoch_us(date_trunc($granularity::VARCHAR, end_time)), end_moment) AS end_moment
        )
    FROM timed_instances JOIN numbered_cases USING (case_id)
)
SELECT
    case_key, "position", activity, start_time, end_time,
    start_rank, end_rank, start_event_id, end_event_id
FROM ({{include variants/ranks}});

-- Cases with the same order share a fingerprint of 128 bits.
CREATE TEMP TABLE case_summaries AS
WITH
codes AS (
    SELECT activity, row_number() OVER (ORDER BY activity) AS code
    FROM (SELECT DISTINCT activity FROM ranked_instances)
),
summaries AS (
    SELECT
        case_key,
        min(start_time) AS start_time,
        max(end_time) AS end_time,
        count(*) AS instance_count,
        (bit_xor(hash("position", code, start_rank, end_rank))::UHUGEINT << 64)
            | bit_xor(hash(-end_rank, -start_rank, -code, -"position"))::UHUGEINT AS fingerprint
    FROM ranked_instances JOIN codes USING (activity)
    GROUP BY case_key
)
SELECT
    case_key,
    case_id,
    start_time,
    end_time,
    coalesce(instance_count, 0) AS instance_count,
    coalesce(fingerprint, 0) AS fingerprint,
    (sum(instance_count) OVER (ORDER BY case_key) - instance_count)::BIGINT AS instances_before
FROM numbered_cases LEFT JOIN summaries USING (case_key);

INSERT INTO activity_instances
SELECT
    instances_before + "position" AS instance_id, case_id, "position", activity,
    ranked.start_time, ranked.end_time, start_rank, end_rank, start_event_id, end_event_id,
    end_event_id IS NULL
FROM ranked_instances AS ranked JOIN case_summaries USING (case_key)
ORDER BY instance_id;
