-- Activity instances from events with one timestamp: a completion or an abort closes the oldest
-- open start of its case, activity and instance id.

CREATE OR REPLACE TEMP TABLE effects AS
SELECT
    lifecycle,
    CASE
        WHEN word IN ('start', 'started') THEN 'start'
        WHEN word IN ('complete', 'completed', 'end', '') THEN 'complete'
        WHEN word IN ('ate_abort', 'pi_abort', 'withdraw', 'manualskip') THEN 'abort'
        WHEN word IN ('schedule', 'assign', 'reassign', 'suspend', 'resume', 'autoskip') THEN 'none'
        ELSE 'unknown'
    END::ENUM ('start', 'complete', 'abort', 'unknown', 'none') AS effect,
    row_count
FROM (
    SELECT lifecycle, lower(trim(coalesce(lifecycle, ''))) AS word, count(*) AS row_count
    FROM ({{include variants/batch_events}})
    GROUP BY lifecycle
);

CREATE OR REPLACE TEMP TABLE timed_instances AS
WITH
transitions AS MATERIALIZED (
    SELECT batch.*, effect
    FROM ({{include variants/batch_events}}) AS batch
    JOIN effects ON batch.lifecycle IS NOT DISTINCT FROM effects.lifecycle
),
started AS (SELECT DISTINCT activity FROM transitions WHERE effect = 'start'),
counted AS MATERIALIZED (
    SELECT
        case_key, activity, lifecycle_instance, event_id, "time", moment, sort_key, effect,
        count(CASE WHEN effect = 'start' THEN 1 END) OVER queue AS starts,
        row_number() OVER queue - starts AS closes
    FROM transitions JOIN started USING (activity)
    WHERE effect IN ('start', 'complete', 'abort')
    WINDOW queue AS (
        PARTITION BY case_key, activity, lifecycle_instance
        ORDER BY moment, effect, sort_key, event_id ROWS UNBOUNDED PRECEDING
    )
),
-- The closes that found no open start number as many as closes have ever outrun starts.
outrun AS (
    SELECT event_id, max(closes - starts) OVER earlier AS lone_closes
    FROM counted SEMI JOIN (FROM counted WHERE closes > starts) USING (case_key, activity)
    WINDOW earlier AS (
        PARTITION BY case_key, activity, lifecycle_instance
        ORDER BY starts + closes ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    )
),
-- A close takes the start whose number is `pair`, if there have been that many.
closes AS NOT MATERIALIZED (
    SELECT *, closes - greatest(lone_closes, 0) AS pair
    FROM counted LEFT JOIN outrun USING (event_id)
    WHERE effect <> 'start'
),
instants AS (
    SELECT case_key, activity, event_id, "time", moment, sort_key
    FROM closes WHERE effect = 'complete' AND pair > starts
    UNION ALL
    SELECT case_key, activity, event_id, "time", moment, sort_key
    FROM transitions
    WHERE effect = 'unknown' OR effect = 'complete' AND activity NOT IN (FROM started)
)
SELECT
    opening.case_key,
    opening.activity,
    opening.event_id AS start_event_id,
    closing.event_id AS end_event_id,
    opening."time" AS start_time,
    coalesce(closing."time", opening."time") AS end_time,
    opening.moment AS start_moment,
    coalesce(closing.moment, opening.moment) AS end_moment,
    coalesce(closing.sort_key, opening.sort_key) AS sort_key,
    closing.starts > closing.pair AS had_choice
FROM (FROM counted WHERE effect = 'start') AS opening
LEFT JOIN (FROM closes WHERE pair <= starts) AS closing
    ON opening.case_key = closing.case_key
    AND opening.activity = closing.activity
    AND opening.lifecycle_instance IS NOT DISTINCT FROM closing.lifecycle_instance
    AND opening.starts = closing.pair
UNION ALL
SELECT case_key, activity, event_id, event_id, "time", "time", moment, moment, sort_key, false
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
SELECT 'unknown_lifecycle', lifecycle, row_count FROM effects WHERE effect = 'unknown';
