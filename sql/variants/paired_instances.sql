-- Activity instances from events with one timestamp: a completion or an abort closes the oldest
-- open start of its case, activity and instance id.
--
-- Makes `timed_instances` of one batch of events, and adds to `pairing_counts`.

-- Only the events of an activity that has starts need to queue.
CREATE OR REPLACE TEMP TABLE effects AS
SELECT
    activity,
    lifecycle,
    coalesce(meant.effect, 'unknown')
        ::ENUM ('start', 'complete', 'abort', 'suspend', 'resume', 'unknown', 'none') AS effect,
    is_state,
    row_count,
    meant.effect IN ('start', 'complete', 'abort')
        AND bool_or(meant.effect = 'start') OVER (PARTITION BY activity) AS queues
FROM (SELECT activity, lifecycle, count(*) AS row_count FROM ({{include variants/batch_events}}) GROUP BY ALL)
LEFT JOIN ({{include variants/transitions}}) AS meant ON word = lower(trim(coalesce(lifecycle, '')));

CREATE OR REPLACE TEMP TABLE timed_instances AS
WITH
transitions AS MATERIALIZED (
    SELECT batch.* REPLACE (coalesce(last_moment, moment) AS last_moment), effect, is_state, queues
    FROM ({{include variants/batch_events}}) AS batch
    JOIN effects ON batch.activity = effects.activity AND batch.lifecycle IS NOT DISTINCT FROM effects.lifecycle
),
resumptions AS (
    SELECT event_id
    FROM transitions
    WHERE effect NOT IN ('unknown', 'none') AND (SELECT bool_or(is_state) FROM effects)
    QUALIFY is_state AND 'suspend' = lag(effect) OVER (
        PARTITION BY case_key, activity, lifecycle_instance ORDER BY moment, sort_key, event_id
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
        WHERE queues AND (NOT is_state OR event_id NOT IN (FROM resumptions))
        ORDER BY
            case_key, activity, lifecycle_instance,
            if(effect = 'start', moment, last_moment), effect, sort_key, event_id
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
    SELECT case_key, activity, event_id, "time", moment, last_moment, sort_key
    FROM counted WHERE effect = 'complete' AND pair > starts
    UNION ALL
    SELECT case_key, activity, event_id, "time", moment, last_moment, sort_key
    FROM transitions
    WHERE effect = 'unknown' OR effect = 'complete' AND NOT queues
)
SELECT
    opening.case_key,
    opening.activity,
    opening.event_id AS start_event_id,
    closing.event_id AS end_event_id,
    opening."time" AS start_time,
    greatest(closing."time", opening."time") AS end_time,
    opening.moment AS start_moment,
    coalesce(closing.last_moment, opening.last_moment) AS end_moment,
    coalesce(closing.sort_key, opening.sort_key) AS sort_key,
    closing.effect IS NOT DISTINCT FROM 'abort' AS is_aborted,
    closing.starts > closing.pair AS had_choice
FROM (FROM counted WHERE effect = 'start') AS opening
LEFT JOIN (FROM counted WHERE effect <> 'start' AND pair <= starts) AS closing ON opening.starts = closing.pair
UNION ALL
SELECT
    case_key, activity, event_id, event_id, "time", "time", moment, last_moment, sort_key, false, false
FROM instants;

INSERT INTO pairing_counts
SELECT
    unnest(['no_instance', 'unfinished', 'pairing_choice']),
    NULL,
    unnest([
        (SELECT sum(row_count) FROM effects) - count(*) - count(*) FILTER (start_event_id <> end_event_id),
        count(*) FILTER (end_event_id IS NULL),
        count(*) FILTER (had_choice)
    ])
FROM timed_instances
UNION ALL
SELECT 'unknown_lifecycle', lifecycle, row_count FROM effects WHERE effect = 'unknown'
UNION ALL
SELECT 'suspended', NULL, row_count FROM effects WHERE effect = 'suspend';
