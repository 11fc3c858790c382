-- The cases that are probably still running at the log's last time, `now`.
--
-- A case's state is its last activities. Each state has a patience: the silence up to which cases
-- in that state still tend to go on. It comes from the Nelson-Aalen estimate of the hazard of going
-- on, in which the silence at the end of each case is a censored observation.
--
-- Reads `cases`, `infixdb_slots` and the inputs of timed_instances.sql.
WITH
timed_cases AS NOT MATERIALIZED (
    SELECT case_id, instance_count, start_time, end_time FROM cases WHERE end_time IS NOT NULL
),
-- By a hash of the name, so that the order in which the events arrived does not matter.
sampled_cases AS MATERIALIZED (
    SELECT case_id
    FROM (SELECT *, hash(case_id) AS lot FROM timed_cases ORDER BY lot, case_id LIMIT 3000)
    -- Fewer cases cannot show what is usual.
    QUALIFY count(*) OVER () >= 30 AND sum(instance_count) OVER (ORDER BY lot, case_id) - instance_count < 25000
),
silences AS (
    SELECT
        activity,
        lag(activity, 1, '') OVER by_end AS previous,
        lead(start_time) OVER by_end IS NOT NULL AS goes_on,
        greatest(epoch_us(coalesce(lead(start_time) OVER by_end, {{now}})) - epoch_us(end_time), 0) AS silence
    FROM (
        WITH events AS (SELECT *, NULL AS resource FROM events WHERE case_id IN (SELECT case_id FROM sampled_cases))
        FROM ({{include variants/timed_instances}})
    )
    WINDOW by_end AS (PARTITION BY case_id ORDER BY end_time, start_time, activity)
),
-- Silences within a few percent of each other are one band. Each counts for its two last
-- activities, and for the last alone, where `previous` is NULL.
bands AS (
    SELECT
        activity, previous, max(silence) AS silence, count(*) AS seen, count(*) FILTER (goes_on) AS went_on,
        min(silence) FILTER (goes_on) AS shortest, max(silence) FILTER (goes_on) AS longest
    FROM (SELECT *, floor(10 * ln(silence + 1))::INTEGER AS band FROM silences)
    GROUP BY GROUPING SETS ((activity, band), (activity, previous, band))
),
-- Few cases are silent for very long. So that one late return among them does not open all cases
-- that end in its state, a tenth of those count as silent for ever.
risks AS (
    SELECT
        *,
        sum(seen) OVER longest_first + sum(seen - went_on) OVER state / 10 + 0.5 AS at_risk,
        max(longest) OVER state - min(shortest) OVER state AS spread
    FROM bands
    WINDOW state AS (PARTITION BY activity, previous), longest_first AS (state ORDER BY silence DESC)
    QUALIFY previous IS NULL OR sum(seen) OVER state >= 50
),
hazards AS (
    SELECT
        *,
        sum(went_on / seen * ln(at_risk / (at_risk - seen)))
            OVER (PARTITION BY activity, previous ORDER BY silence DESC) AS hazard_to_come
    FROM risks
),
-- A hazard of 0.5 is a chance of 39%. The end of the log hides the longest silences, so the
-- patience reaches half as far again, unless the silences hardly vary.
patiences AS MATERIALIZED (
    SELECT activity, previous, coalesce(max(silence + least(silence / 2, spread)) FILTER (hazard_to_come >= 0.5), 0) AS patience
    FROM hazards
    GROUP BY activity, previous
),
recent_cases AS MATERIALIZED (
    SELECT case_id, epoch_us({{now}}) - epoch_us(end_time) AS silence
    FROM timed_cases
    WHERE silence < (SELECT max(patience) FROM patiences)
),
endings AS (
    SELECT case_id, arg_max(activity, (end_time, start_time, activity), 2) AS last_first
    FROM (
        WITH events AS (SELECT *, NULL AS resource FROM events WHERE case_id IN (SELECT case_id FROM recent_cases))
        FROM ({{include variants/timed_instances}})
    )
    GROUP BY case_id
),
unfinished AS MATERIALIZED (
    WITH
    infixdb_instances AS MATERIALIZED (FROM infixdb_instances SEMI JOIN (FROM infixdb_slots WHERE is_unfinished) USING (slot_id)),
    events AS (SELECT *, NULL AS resource FROM events)
    SELECT
        case_id, activity,
        epoch_us({{now}}) - epoch_us(start_time) > (SELECT max(epoch_us(end_time) - epoch_us(start_time)) FROM timed_cases)
            AND EXISTS (FROM sampled_cases) AS is_abandoned
    FROM ({{include variants/timed_instances}})
)
SELECT case_id
FROM recent_cases
JOIN endings USING (case_id)
JOIN patiences AS of_one ON of_one.activity = last_first[1] AND of_one.previous IS NULL
LEFT JOIN patiences AS of_two ON of_two.activity = last_first[1] AND of_two.previous = coalesce(last_first[2], '')
WHERE silence < coalesce(of_two.patience, of_one.patience)
UNION
-- An instance without an end is running, unless it is older than any case has become. If its activity
-- has such instances, and never an end, the log just does not record one.
SELECT case_id
FROM unfinished
WHERE NOT is_abandoned AND (
    activity NOT IN (SELECT activity FROM unfinished WHERE is_abandoned)
    OR activity IN (SELECT activity FROM infixdb_slots WHERE NOT is_unfinished)
)
