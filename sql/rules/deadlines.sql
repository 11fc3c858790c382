-- Adds to `case_states` each deadline, for the cases that hold its source.
--
-- Reads `own_rules`, `activity_instances`, `cases` and `open_case_ids`. $now is the log's last time.

-- Not rounded, or a second too late would read as in time.
CREATE OR REPLACE TEMP MACRO spoken(seconds) AS concat_ws(
    ' ',
    nullif(floor(seconds / 86400)::BIGINT, 0) || ' d',
    nullif(floor(seconds % 86400 / 3600)::BIGINT, 0) || ' h',
    nullif(floor(seconds % 3600 / 60)::BIGINT, 0) || ' min',
    rtrim(rtrim(nullif((seconds % 60)::DECIMAL(9, 6), 0)::VARCHAR, '0'), '.') || ' s'
);

INSERT INTO case_states BY NAME
WITH
activity_pairs AS (
    SELECT rule_id AS pair_id, source, target, true AS takes_every, "within" AS allowed
    FROM own_rules
    WHERE relation = 'deadline'
),
instances AS (
    SELECT
        instance_id - "position" AS case_key, case_id, "position", activity,
        start_time, end_time, start_rank, end_rank
    FROM activity_instances
    WHERE activity IN (SELECT unnest([source, target]) FROM activity_pairs)
),
clock AS (SELECT coalesce($now::TIMESTAMPTZ, max(cases.end_time)) AS now FROM cases),
timed AS (
    SELECT
        pair_id, case_id, "position", start_time, seconds, allowed,
        CASE WHEN opened.case_id IS NOT NULL THEN (epoch_us(now) - epoch_us(start_time)) / 1e6 END AS waited,
        CASE
            WHEN seconds <= allowed THEN 'kept'
            WHEN seconds IS NULL AND waited <= allowed THEN 'due'
            ELSE 'broken'
        END AS state
    FROM ({{include timing/time_between}})
    JOIN activity_pairs USING (pair_id)
    LEFT JOIN open_case_ids AS opened USING (case_id)
    CROSS JOIN clock
),
-- The first instance that breaks the rule speaks for the case, or else the first to fall due.
decisive AS (
    FROM timed
    QUALIFY row_number() OVER (
        PARTITION BY pair_id, case_id ORDER BY state, if(state = 'due', start_time, NULL), "position"
    ) = 1
)
SELECT
    pair_id AS rule_id, case_id, state, "position",
    -- The cap keeps an absurd deadline among the times that there are.
    CASE WHEN state = 'due' THEN start_time + to_microseconds((least(allowed, 1e11) * 1e6)::BIGINT) END
        AS due_time,
    CASE
        WHEN state <> 'broken' THEN NULL
        WHEN seconds IS NOT NULL THEN 'it took ' || spoken(seconds)
        WHEN waited IS NOT NULL THEN 'it has not come after ' || spoken(waited)
        ELSE 'it never came'
    END AS detail
FROM decisive;
