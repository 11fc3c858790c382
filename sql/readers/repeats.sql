-- The rows of `events` that repeat another, and how:
--   overlap    another source has the same event
--   finished   it has no end, and another source has it with one
--   equal      its own source has an equal row, so it is an event of its own
-- `source` tells the sources apart, and `cells` are the attributes to compare, as text.
-- $absent lists the cells, by position, for which a source has no column.
WITH
hashed AS NOT MATERIALIZED (
    SELECT
        event_id, case_id, activity, lifecycle, start_timestamp, "timestamp", timestamp_nanos,
        start_timestamp_nanos,
        hash(case_id, activity, lifecycle, coalesce(start_timestamp, "timestamp")) AS bucket,
        {{source}} AS source,
        [lifecycle_instance, {{cells}}] AS cells
    FROM {{events}}
),
-- Only rows that collide are looked at closely. Those of one `work` differ at most in end and cells.
colliding AS MATERIALIZED (
    SELECT
        event_id,
        source,
        cells,
        (epoch_us("timestamp"), timestamp_nanos) AS ending,
        start_timestamp NOTNULL AND "timestamp" IS NULL AS is_unfinished,
        min(event_id) OVER (
            PARTITION BY bucket, case_id, activity, lifecycle, start_timestamp, start_timestamp_nanos,
                CASE WHEN start_timestamp IS NULL THEN "timestamp" END
        ) AS work
    FROM hashed
    SEMI JOIN (SELECT bucket FROM hashed GROUP BY bucket HAVING count(*) > 1) USING (bucket)
),
absent_cells AS (
    SELECT work, list(DISTINCT "position") AS absent
    FROM colliding
    JOIN (SELECT unnest($absent::STRUCT(source VARCHAR, "position" INTEGER)[], recursive := true))
        USING (source)
    GROUP BY work
),
digests AS (
    SELECT
        event_id,
        source,
        work,
        is_unfinished,
        list_count(cells) AS filled_cells,
        md5_number(
            list_filter(cells, lambda cell, i: list_contains(absent, i - 1) IS NOT TRUE)::VARCHAR
        ) AS attributes,
        ending
    FROM colliding LEFT JOIN absent_cells USING (work)
),
copies AS (
    SELECT
        *,
        row_number() OVER (PARTITION BY work, source, ending, attributes ORDER BY event_id) AS copy,
        count(*) OVER (PARTITION BY work, source) AS rows_in_source,
        count_if(NOT is_unfinished) OVER (PARTITION BY work, source) AS finished_in_source
    FROM digests
),
-- The n-th copy in one source is the n-th in another. The first stays, unless it lacks a column.
matched AS MATERIALIZED (
    SELECT
        *,
        event_id <> arg_min(event_id, (-filled_cells, event_id)) OVER same_event AS overlaps_earlier,
        max(finished_in_source) OVER same_event AS finished_beside,
        max(rows_in_source) OVER same_event AS rows_beside
    FROM copies
    WINDOW same_event AS (PARTITION BY work, ending, attributes, copy)
),
-- A status or a cost changes when work ends, so these rows are matched by their start alone. As many
-- give way as there are rows beyond what any one source has.
endings AS (
    SELECT
        work,
        least(count_if(NOT is_unfinished), count(*) - max(rows_beside)) AS ended_rows,
        list(attributes) FILTER (NOT is_unfinished) AS finished_attributes
    FROM matched
    SEMI JOIN (FROM matched WHERE is_unfinished) USING (work)
    WHERE NOT overlaps_earlier
    GROUP BY work
)
SELECT event_id, if(overlaps_earlier, 'overlap', 'equal') AS kind
FROM matched
WHERE overlaps_earlier OR copy > 1
UNION ALL
SELECT event_id, 'finished'
FROM matched JOIN endings USING (work)
WHERE is_unfinished AND NOT overlaps_earlier
QUALIFY ended_rows >= row_number() OVER (
    PARTITION BY work
    ORDER BY list_contains(finished_attributes, attributes) DESC, finished_beside, copy DESC, event_id
)
