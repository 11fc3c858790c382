-- The rows of `events` that repeat another, and how:
--   overlap    another source has the same event
--   finished   it has no end, and another source has it with one
--   equal      its own source has an equal row, so it is an event of its own
-- `source` tells the sources apart, and `cells` are the attributes to compare, as text. $absent lists
-- the cells, by position, for which a source has no column. Repeats always agree in the `keys`.
WITH
hashed AS NOT MATERIALIZED (
    SELECT
        event_id, case_id, activity, lifecycle, start_timestamp, "timestamp", timestamp_nanos,
        start_timestamp_nanos,
        hash(case_id, activity, lifecycle, coalesce(start_timestamp, "timestamp"), {{keys}}) AS bucket,
        {{source}} AS source,
        [lifecycle_instance, {{cells}}] AS cells
    FROM {{events}}
),
-- Only rows that collide are looked at closely.
shared_buckets AS MATERIALIZED (
    SELECT bucket FROM hashed GROUP BY bucket HAVING count(*) > 1
),
absent_cells AS (
    SELECT bucket, list(DISTINCT "position") AS absent
    FROM hashed
    JOIN (SELECT unnest($absent::STRUCT(source VARCHAR, "position" INTEGER)[], recursive := true))
        USING (source)
    SEMI JOIN shared_buckets USING (bucket)
    GROUP BY bucket
),
-- Rows are alike if they have one `work`, `ending` and `attributes`.
colliding AS (
    SELECT
        event_id,
        source,
        list_count(cells) AS filled_cells,
        md5_number(concat_ws(
            ',', strlen(case_id), case_id, strlen(activity), activity, lifecycle,
            epoch_us(start_timestamp), start_timestamp_nanos
        )) AS work,
        epoch_us("timestamp")::HUGEINT * 1000 + coalesce(timestamp_nanos, 0) AS ending,
        md5_number(to_json(CASE WHEN absent IS NULL THEN cells
            ELSE list_filter(cells, lambda cell, i: i - 1 NOT IN absent)
        END)::VARCHAR) AS attributes
    FROM hashed SEMI JOIN shared_buckets USING (bucket) LEFT JOIN absent_cells USING (bucket)
),
copies AS MATERIALIZED (
    SELECT
        *,
        row_number() OVER (PARTITION BY work, source, ending, attributes ORDER BY event_id) AS copy,
        count(*) OVER (PARTITION BY work, source) AS rows_beside,
        count(ending) OVER (PARTITION BY work, source) AS ends_beside
    FROM colliding
),
-- The n-th copy in one source is the n-th in another. The first stays, unless it lacks a column.
staying AS MATERIALIZED (
    SELECT
        work, ending, attributes, copy,
        arg_min(event_id, event_id - (filled_cells << 48)) AS event_id,
        max(rows_beside) AS rows_beside,
        max(ends_beside) AS ends_beside
    FROM copies
    GROUP BY ALL
),
-- A status or a cost changes when work ends, so an unfinished row is matched by its start alone.
-- Each end closes one such row, unless a source has them side by side. Those most like it go first.
endings AS (
    SELECT
        work,
        least(count(ending), count(*) - max(rows_beside)) AS closed_rows,
        list(attributes) FILTER (ending NOTNULL) AS end_attributes
    FROM staying SEMI JOIN (FROM staying WHERE ending IS NULL) USING (work)
    GROUP BY work
)
SELECT event_id, 'overlap' AS kind FROM copies ANTI JOIN staying USING (event_id)
UNION ALL
SELECT event_id, 'equal' FROM staying WHERE copy > 1
UNION ALL
SELECT event_id, 'finished'
FROM staying JOIN endings USING (work)
WHERE ending IS NULL
QUALIFY closed_rows >= row_number() OVER (
    PARTITION BY work
    ORDER BY list_contains(end_attributes, attributes) DESC, ends_beside, copy DESC, event_id
)
