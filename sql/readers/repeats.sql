-- Makes `repeated_rows`: those of the `touched_rows` in the `colliding_cases` that repeat another, and how.
--   needless   its source has just the rows of its case that the source before had
--   overlap    another source has the same event
--   finished   it has no end, and another source has it with one
--   equal      its own source has an equal row, so it is an event of its own
-- `cells` are the attributes to compare, as text, and $compared their names. `case_cells` are the others.
CREATE TEMP TABLE repeated_rows AS
WITH
sources AS (
    SELECT
        first_event_id AS source,
        list_filter(range(1, len($compared::VARCHAR[]) + 1), lambda i: NOT list_contains(header, ($compared::VARCHAR[])[i])) AS absent
    FROM infixdb_sources
    WHERE source NOTNULL
),
-- Rows are alike if they have one `work`, `ending` and `cells`.
colliding AS MATERIALIZED (
    SELECT event.*, coalesce(source, 0) AS source, coalesce(absent, []) AS absent
    FROM (
        SELECT
            event_id, case_id,
            md5_number(concat_ws(
                ',', strlen(case_id), case_id, strlen(activity), activity, lifecycle,
                epoch_us(start_timestamp), start_timestamp_nanos
            )) AS work,
            epoch_us("timestamp")::HUGEINT * 1000 + coalesce(timestamp_nanos, 0) AS ending,
            [{{cells}}]::VARCHAR[] || [lifecycle_instance] AS cells,
            [{{case_cells}}]::VARCHAR[] AS case_cells
        FROM touched_rows SEMI JOIN colliding_cases USING (case_id)
    ) AS event
    ASOF LEFT JOIN sources ON event_id >= source
),
-- Most exports say of most cases what the one before said. Such echoes can decide nothing.
echoes AS MATERIALIZED (
    SELECT case_id, source, CASE WHEN of_case = lag(of_case) OVER by_source THEN 'needless' ELSE 'overlap' END AS kind
    FROM (
        SELECT
            case_id, source,
            sum(md5_number_lower(concat(work, ',', ending, to_json(cells)))) AS of_events,
            sum(md5_number_lower(concat(work, ',', ending, to_json(case_cells)))) AS of_case
        FROM colliding
        GROUP BY case_id, source
    )
    WINDOW by_source AS (PARTITION BY case_id ORDER BY source)
    QUALIFY of_events = lag(of_events) OVER by_source
),
telling AS MATERIALIZED (FROM colliding ANTI JOIN echoes USING (case_id, source)),
-- A column that one source lacks cannot tell its row from another's.
absences AS (
    SELECT work, ending, list_distinct(flatten(list(absent))) AS absent_cells FROM telling WHERE len(absent) > 0 GROUP BY ALL
),
copies AS MATERIALIZED (
    SELECT
        *,
        row_number() OVER (PARTITION BY work, source, ending, attributes ORDER BY event_id) AS copy,
        count(*) OVER (PARTITION BY work, source) AS rows_beside,
        count(ending) OVER (PARTITION BY work, source) AS ends_beside
    FROM (
        SELECT
            event_id, source, telling.work, telling.ending,
            list_count(cells) AS filled_cells,
            md5_number(to_json(CASE WHEN absent_cells IS NULL THEN cells
                ELSE list_filter(cells, lambda cell, i: i NOT IN absent_cells)
            END)::VARCHAR) AS attributes
        FROM telling
        LEFT JOIN absences ON absences.work = telling.work AND absences.ending IS NOT DISTINCT FROM telling.ending
    )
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
),
finished AS MATERIALIZED (
    SELECT event_id
    FROM staying JOIN endings USING (work)
    WHERE ending IS NULL
    QUALIFY closed_rows >= row_number() OVER (
        PARTITION BY work
        ORDER BY list_contains(end_attributes, attributes) DESC, ends_beside, copy DESC, event_id
    )
)
SELECT event_id, kind AS infixdb_kind FROM colliding JOIN echoes USING (case_id, source)
UNION ALL
SELECT event_id, 'overlap' FROM copies ANTI JOIN staying USING (event_id)
UNION ALL
SELECT event_id, 'equal' FROM staying ANTI JOIN finished USING (event_id) WHERE copy > 1
UNION ALL
SELECT event_id, 'finished' FROM finished
