-- The cases that will probably go on after the log's last time, $now.
--
-- A case's state is its last activities. Each state has a patience: the silence up to which cases
-- in that state still tend to go on. It comes from the Nelson-Aalen estimate of the hazard of going
-- on, in which the silence at the end of each case is a censored observation. It is longer if the
-- latest cases stop where older ones mostly went on, as they do when an export breaks off.
--
-- Reads `cases` and the inputs of timed_instances.sql.
WITH
timed_cases AS NOT MATERIALIZED (
    SELECT case_id, instance_count, start_time, end_time FROM cases WHERE end_time IS NOT NULL
),
-- By a hash of the name, so that the order in which the events arrived does not matter.
sampled_cases AS MATERIALIZED (
    SELECT case_id, start_time AS case_start, percent_rank() OVER (ORDER BY start_time) < 0.4 AS is_old
    FROM (SELECT *, hash(case_id) AS lot FROM timed_cases ORDER BY lot, case_id LIMIT 3000)
    QUALIFY sum(instance_count) OVER (ORDER BY lot, case_id) - instance_count < 25000
),
silences AS MATERIALIZED (
    SELECT
        case_id, case_start, is_old, activity,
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
-- How much likelier a case is to stop at an activity if it is cut off than if it ends, by the older cases.
odds AS MATERIALIZED (
    SELECT
        activity,
        count_if(goes_on) / greatest(sum(count_if(goes_on)) OVER (), 1) * sum(count_if(NOT goes_on)) OVER () / (count_if(NOT goes_on) + 1) AS ratio,
        ratio >= 2 AS is_midway
    FROM silences
    WHERE is_old
    GROUP BY activity
),
-- Going back from the case that started last: the log-likelihood ratio that half are cut off, against none.
latest_cases AS (
    SELECT
        sum(ln((1 + coalesce(ratio, 0)) / 2)) OVER latest_first AS evidence,
        max(silence) FILTER (is_midway) OVER latest_first AS silence,
        cume_dist() OVER latest_first AS share
    FROM silences LEFT JOIN odds USING (activity)
    WHERE NOT goes_on
    WINDOW latest_first AS (ORDER BY case_start DESC)
),
-- Chance gives so much evidence in one log of a thousand. Over a fifth of the cases may show a change of the
-- process, so of those only the ones count that have been silent for less than some case has lasted.
broken_off AS (
    SELECT
        least(silence, CASE WHEN share > 0.2 THEN (SELECT max(epoch_us(end_time) - epoch_us(start_time)) FROM timed_cases) END) + 1 AS reach
    FROM latest_cases
    WHERE evidence >= 7
    ORDER BY evidence DESC, silence
    LIMIT 1
),
-- A hazard of 0.3 is a chance of 26%. It is so low since the end of the log hides the longest silences,
-- and since it does more harm to judge a running case than to leave out one that has ended.
patiences AS MATERIALIZED (
    SELECT
        activity, previous,
        greatest(max(silence) FILTER (hazard_to_come >= 0.3), CASE WHEN activity IN (SELECT activity FROM odds WHERE is_midway) THEN (FROM broken_off) END, 0)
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
