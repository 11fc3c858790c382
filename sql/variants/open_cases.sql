-- The cases that will probably go on after the log's last time, $now.
--
-- A case's state is its last activities. Each state has a patience: the silence up to which cases
-- in that state still tend to go on. It comes from the Nelson-Aalen estimate of the hazard of going
-- on, in which the silence at the end of each case is a censored observation. It is longer if the
-- latest cases stop where older ones hardly ever did, as they do when an export breaks off.
--
-- Reads `cases` and the inputs of timed_instances.sql.
WITH
timed_cases AS NOT MATERIALIZED (
    SELECT case_id, instance_count, start_time, end_time FROM cases WHERE end_time IS NOT NULL
),
-- By a hash of the name, so that the order in which the events arrived does not matter.
sampled_cases AS MATERIALIZED (
    SELECT case_id, percent_rank() OVER (ORDER BY start_time) < 0.4 AS is_old
    FROM (SELECT *, hash(case_id) AS lot FROM timed_cases ORDER BY lot, case_id LIMIT 3000)
    QUALIFY sum(instance_count) OVER (ORDER BY lot, case_id) - instance_count < 25000
),
silences AS MATERIALIZED (
    SELECT
        case_id, is_old, activity,
        lag(activity, 1, '') OVER by_end AS previous,
        lead(start_time) OVER by_end IS NOT NULL AS goes_on,
        greatest(epoch_us(coalesce(lead(start_time) OVER by_end, $now::TIMESTAMPTZ)) - epoch_us(end_time), 0) AS silence
    FROM (
        WITH events AS (SELECT *, NULL AS resource FROM events WHERE case_id IN (SELECT case_id FROM sampled_cases))
        FROM ({{include variants/timed_instances}})
    )
    JOIN sampled_cases USING (case_id)
    WINDOW by_end AS (PARTITION BY case_id ORDER BY end_time, start_time, instance_id)
),
-- Silences within a few percent of each other are one band. Each counts for its two last
-- activities, and for the last alone, where `previous` is NULL.
bands AS (
    SELECT activity, previous, max(silence) AS silence, count(*) AS seen, count_if(goes_on) AS went_on
    FROM (SELECT *, floor(10 * ln(silence + 1))::INTEGER AS band FROM silences)
    GROUP BY GROUPING SETS ((activity, band), (activity, previous, band))
),
-- Few cases are silent for very long. So that one late return among them does not open all cases
-- that end in its state, a tenth of those count as silent for ever.
risks AS (
    SELECT *, sum(seen) OVER longest_first + sum(seen - went_on) OVER state / 10 + 0.5 AS at_risk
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
-- The activities at which hardly any of the older cases that came to them have stopped.
midway AS MATERIALIZED (
    SELECT activity FROM silences WHERE is_old GROUP BY activity HAVING count_if(NOT goes_on) <= round(0.03 * count(DISTINCT case_id))
),
-- Going back from the latest case: how many have stopped midway, beyond twice the older cases' share and a tenth more.
surpluses AS (
    SELECT
        silence, cume_dist() OVER latest_first AS share,
        count_if(is_midway) OVER latest_first - count(*) OVER latest_first * (2 * avg(is_midway::INTEGER) FILTER (is_old) OVER () + 0.1) AS surplus
    FROM (SELECT *, activity IN (FROM midway) AS is_midway FROM silences WHERE NOT goes_on)
    WINDOW latest_first AS (ORDER BY silence)
),
-- Three are more than chance. Over a fifth of the cases may show a change of the process, so of
-- those only the ones count that have been silent for less than some case has lasted.
broken_off AS (
    SELECT
        least(silence, CASE WHEN share > 0.2 THEN (SELECT max(epoch_us(end_time) - epoch_us(start_time)) FROM timed_cases) END) + 1 AS reach
    FROM surpluses
    WHERE surplus >= 3
    ORDER BY surplus DESC, silence
    LIMIT 1
),
-- A hazard of 0.3 is a chance of 26%. It is so low since the end of the log hides the longest silences,
-- and since it does more harm to judge a running case than to leave out one that has ended.
patiences AS MATERIALIZED (
    SELECT
        activity, previous,
        greatest(max(silence) FILTER (hazard_to_come >= 0.3), CASE WHEN activity IN (FROM midway) THEN (FROM broken_off) END, 0)
            AS patience
    FROM hazards
    GROUP BY activity, previous
),
recent_cases AS MATERIALIZED (
    SELECT case_id, epoch_us($now::TIMESTAMPTZ) - epoch_us(end_time) AS silence
    FROM timed_cases
    WHERE silence < (SELECT max(patience) FROM patiences)
),
endings AS (
    SELECT case_id, arg_max(activity, (end_time, start_time, instance_id), 2) AS last_first
    FROM (
        WITH events AS (SELECT *, NULL AS resource FROM events WHERE case_id IN (SELECT case_id FROM recent_cases))
        FROM ({{include variants/timed_instances}})
    )
    GROUP BY case_id
)
SELECT case_id
FROM recent_cases
JOIN endings USING (case_id)
JOIN patiences AS of_one ON of_one.activity = last_first[1] AND of_one.previous IS NULL
LEFT JOIN patiences AS of_two ON of_two.activity = last_first[1] AND of_two.previous = coalesce(last_first[2], '')
WHERE silence < coalesce(of_two.patience, of_one.patience)
