-- Adds to `case_states` each deadline, for the cases that hold its source.
--
-- Reads `own_rules`, `cases`, `open_case_ids`, `infixdb_working_time`, the tables of ties.sql and the inputs of bare_dates.sql.
-- $now is the log's last time.

-- Not rounded, or a second too late would read as in time. Working time has no days.
CREATE OR REPLACE TEMP MACRO spoken(seconds, clock) AS concat_ws(
    ' ',
    nullif(floor(if(clock = 'working', 0, seconds) / 86400)::BIGINT, 0) || ' d',
    nullif(floor(if(clock = 'working', seconds, seconds % 86400) / 3600)::BIGINT, 0) || ' h',
    nullif(floor(seconds % 3600 / 60)::BIGINT, 0) || ' min',
    rtrim(rtrim(nullif((seconds % 60)::DECIMAL(9, 6), 0)::VARCHAR, '0'), '.') || ' s',
    if(clock = 'working', 'of working time', NULL)
);

INSERT INTO case_states BY NAME
WITH
deadlines AS (SELECT rule_id AS pair_id, sources, targets, "within" AS allowed, clock FROM own_rules WHERE relation = 'deadline'),
activity_pairs AS (
    SELECT pair_id, source, target, true AS takes_every
    FROM deadlines, unnest(sources) AS s (source), unnest(targets) AS t (target)
),
named AS MATERIALIZED (
    SELECT
        instance_id - "position" + 1 AS case_key, case_id, "position", activity, start_time, end_time, start_rank, end_rank,
        -- An instance with a bare date may have ended at any time of that day.
        CASE WHEN has_bare_end OR $has_only_dates
            THEN timezone($time_zone::VARCHAR, timezone($time_zone::VARCHAR, end_time)::DATE + INTERVAL 1 DAY)
        END AS day_end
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
log_end AS (SELECT coalesce($now::TIMESTAMPTZ, max(cases.end_time)) AS now FROM cases),
-- The clock of an open case that is not there yet has run until now.
measured AS (
    WITH spans AS (
        SELECT
            pair_id, case_key, case_id, "position", allowed, clock, day_end, seconds IS NOT NULL AS is_reached,
            start_time, coalesce(end_time, CASE WHEN opened.case_id IS NOT NULL THEN now END) AS end_time
        FROM ({{include timing/time_between}})
        JOIN deadlines USING (pair_id)
        LEFT JOIN (SELECT case_id, "position", day_end FROM named WHERE day_end > end_time) USING (case_id, "position")
        LEFT JOIN open_case_ids AS opened USING (case_id)
        CROSS JOIN log_end
    )
    {{include timing/clocked}}
),
timed AS (
    WITH spans AS (SELECT * EXCLUDE (end_time, day_end, clock_seconds), clock_seconds AS seconds, day_end AS end_time FROM measured)
    SELECT
        pair_id, case_key, case_id, "position", start_time, seconds, allowed, clock, is_reached,
        CASE
            WHEN seconds <= allowed THEN if(is_reached, 'kept', 'due')
            WHEN seconds - clock_seconds < allowed THEN 'unjudged'
            ELSE 'broken'
        END AS state
    FROM ({{include timing/clocked}})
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
),
-- The first moment at which the allowed working time has passed. There is none past the calendar's end.
working_dues AS (
    SELECT pair_id, case_id, greatest(start_time, make_timestamptz(due.since + goal - due.worked_before)) AS due_time
    FROM (
        SELECT pair_id, case_id, start_time, worked_before + is_work::INTEGER * (epoch_us(start_time) - since) + allowed_us AS goal
        FROM (SELECT *, (least(allowed, 1e11) * 1e6)::BIGINT AS allowed_us FROM judged WHERE state = 'due' AND clock = 'working')
        ASOF JOIN infixdb_working_time ON epoch_us(start_time) >= since
    )
    ASOF JOIN (FROM infixdb_working_time WHERE is_work) AS due ON goal > due.worked_before
    WHERE goal - due.worked_before <= due.until - due.since
)
SELECT
    pair_id AS rule_id, case_id, state, "position",
    -- The cap keeps an absurd deadline among the times that there are.
    CASE WHEN state = 'due' AND clock = 'elapsed' THEN start_time + to_microseconds((least(allowed, 1e11) * 1e6)::BIGINT) ELSE due_time END
        AS due_time,
    CASE
        WHEN state <> 'broken' THEN NULL
        WHEN is_reached THEN 'it took ' || spoken(seconds, clock)
        WHEN seconds IS NOT NULL THEN 'it has not come after ' || spoken(seconds, clock)
        ELSE 'it never came'
    END AS detail
FROM judged LEFT JOIN working_dues USING (pair_id, case_id);
