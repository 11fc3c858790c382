-- Activity instances from events with one timestamp: a completion or an abort closes the oldest
-- open start of its case, activity and instance id.
--
-- Makes `timed_instances` from `representatives`.

-- Only the events of an activity that has starts need to queue.
CREATE OR REPLACE TEMP TABLE effects AS
SELECT
    activity,
    lifecycle,
    coalesce(meant.effect, 'unknown')
        ::ENUM ('start', 'complete', 'abort', 'suspend', 'resume', 'unknown', 'none') AS effect,
    is_state,
    meant.effect IN ('start', 'complete', 'abort')
        AND bool_or(meant.effect = 'start') OVER (PARTITION BY activity) AS queues
FROM (SELECT DISTINCT activity, lifecycle FROM representatives)
LEFT JOIN ({{include variants/transitions}}) AS meant ON word = lower(trim(coalesce(lifecycle, '')));

CREATE OR REPLACE TEMP TABLE timed_instances AS
WITH
transitions AS MATERIALIZED (
    SELECT event.*, effect, is_state, queues
    FROM representatives AS event
    JOIN effects ON event.activity = effects.activity AND event.lifecycle IS NOT DISTINCT FROM effects.lifecycle
),
resumptions AS (
    SELECT event_key
    FROM transitions
    WHERE effect NOT IN ('unknown', 'none') AND (SELECT bool_or(is_state) FROM effects)
    QUALIFY is_state AND 'suspend' = lag(effect) OVER (
        PARTITION BY case_key, activity, lifecycle_instance ORDER BY start_moment, sort_key, event_key
    )
),
-- All queues, one after the other. `surplus` is by how many the earlier closes outnumber the starts.
queued AS (
    SELECT
        *,
        row_number() OVER () AS place,
        count(CASE WHEN effect = 'start' THEN 1 END) OVER (ROWS UNBOUNDED PRECEDING) AS starts,
        place - starts AS closes,
        closes - starts + if(effect = 'start', 1, -1) AS surplus,
        lag(case_key) OVER () = case_key AND lag(activity) OVER () = activity
            AND lag(lifecycle_instance) OVER () IS NOT DISTINCT FROM lifecycle_instance AS is_same_queue
    FROM (
        FROM transitions
        WHERE queues AND (NOT is_state OR event_key NOT IN (FROM resumptions))
        ORDER BY
            case_key, activity, lifecycle_instance,
            if(effect = 'start', start_moment, end_moment), effect, sort_key, event_key
    )
),
-- Each close that finds no open start raises its queue's highest surplus. The others take the start
-- whose number is `pair`. Every queue lies on a higher `base`, so that the maximum begins anew.
counted AS MATERIALIZED (
    SELECT *, closes + base - max(base + surplus) OVER (ROWS UNBOUNDED PRECEDING) AS pair
    FROM (
        SELECT *, last_value(if(is_same_queue, NULL, place) IGNORE NULLS) OVER (ROWS UNBOUNDED PRECEDING) << 32 AS base
        FROM queued
    )
),
instants AS (
    SELECT case_key, activity, event_key, started, start_moment, end_moment, sort_key
    FROM counted WHERE effect = 'complete' AND pair > starts
    UNION ALL
    SELECT case_key, activity, event_key, started, start_moment, end_moment, sort_key
    FROM transitions
    WHERE effect = 'unknown' OR effect = 'complete' AND NOT queues
)
SELECT
    opening.case_key,
    opening.activity,
    opening.event_key AS first_event,
    coalesce(closing.event_key, opening.event_key) AS last_event,
    opening.started,
    greatest(closing.ended, opening.ended) AS ended,
    opening.start_moment,
    coalesce(closing.end_moment, opening.end_moment) AS end_moment,
    coalesce(closing.sort_key, opening.sort_key) AS sort_key,
    closing.event_key IS NULL AS is_unfinished,
    closing.effect IS NOT DISTINCT FROM 'abort' AS is_aborted,
    (closing.starts > closing.pair) IS TRUE AS had_choice
FROM (FROM counted WHERE effect = 'start') AS opening
LEFT JOIN (FROM counted WHERE effect <> 'start' AND pair <= starts) AS closing ON opening.starts = closing.pair
UNION ALL
SELECT case_key, activity, event_key, event_key, started, started, start_moment, end_moment, sort_key, false, false, false
FROM instants;
