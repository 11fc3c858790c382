-- Adds to `case_states` each deadline, for the cases that hold its source.
--
-- Reads `own_rules`, `cases`, `open_case_ids`, the tables of ties.sql and the inputs of bare_dates.sql.
-- $now is the log's last time.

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
deadlines AS (SELECT rule_id AS pair_id, sources, targets, "within" AS allowed FROM own_rules WHERE relation = 'deadline'),
activity_pairs AS (
    SELECT pair_id, source, target, true AS takes_every
    FROM deadlines, unnest(sources) AS s (source), unnest(targets) AS t (target)
),
named AS MATERIALIZED (
    SELECT
        instance_id - "position" + 1 AS case_key, case_id, "position", activity, start_time, end_time, start_rank, end_rank,
        -- How much later than its time an instance with a bare date may have ended.
        CASE WHEN has_bare_end OR $has_only_dates THEN epoch(
            timezone($time_zone::VARCHAR, timezone($time_zone::VARCHAR, end_time)::DATE + INTERVAL 1 DAY)
        ) - epoch(end_time) END AS leeway
    FROM ({{include rules/bare_dates}})
    WHERE activity IN (SELECT unnest(sources || targets) FROM deadlines)
),
-- A case with ties comes again, with a negative key, as if each tied target had preceded the source.
instances AS (
    FROM named
    UNION ALL
    SELECT named.* REPLACE (-case_key AS case_key, latest_start AS start_rank, earliest_end AS end_rank)
    FROM named JOIN case_ties USING (case_id) JOIN tied_instances USING (tie_id, "position")
),
clock AS (SELECT coalesce($now::TIMESTAMPTZ, max(cases.end_time)) AS now FROM cases),
timed AS (
    SELECT
        pair_id, case_key, case_id, "position", start_time, seconds, allowed,
        CASE WHEN opened.case_id IS NOT NULL THEN (epoch_us(now) - epoch_us(start_time)) / 1e6 END AS waited,
        CASE
            WHEN seconds <= allowed THEN 'kept'
            WHEN seconds IS NULL AND waited <= allowed THEN 'due'
            WHEN coalesce(seconds, waited) - leeway < allowed THEN 'unjudged'
            ELSE 'broken'
        END AS state
    FROM ({{include timing/time_between}})
    JOIN deadlines USING (pair_id)
    LEFT JOIN (SELECT case_id, "position", leeway FROM named WHERE leeway > 0) USING (case_id, "position")
    LEFT JOIN open_case_ids AS opened USING (case_id)
    CROSS JOIN clock
),
-- The first instance that breaks the rule speaks for the case, or else one in doubt, or the first to fall due.
decisive AS MATERIALIZED (
    FROM timed
    QUALIFY row_number() OVER (
        PARTITION BY pair_id, case_key
        ORDER BY list_position(['broken', 'unjudged', 'due'], state) NULLS LAST, if(state = 'due', start_time, NULL), "position"
    ) = 1
),
judged AS (
    SELECT stored.* REPLACE (CASE WHEN loose.state <> stored.state THEN 'unjudged' ELSE stored.state END AS state)
    FROM (FROM decisive WHERE case_key > 0) AS stored
    LEFT JOIN (FROM decisive WHERE case_key < 0) AS loose ON loose.pair_id = stored.pair_id AND loose.case_key = -stored.case_key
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
FROM judged;
