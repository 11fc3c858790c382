CREATE OR REPLACE {{scope}} MACRO concurrency_variants(
    source, back_to_back := 'sequential'
) AS TABLE
-- The source is read first, where none of the names below can hide it.
WITH source_rows AS MATERIALIZED (
    SELECT
        row_number() OVER () AS instance_key,
        case_id AS case_key,
        activity::VARCHAR AS activity,
        coalesce(start_time, end_time) AS began,
        coalesce(end_time, start_time) AS ended
    FROM query_table(source)
),
-- Times may be of any type that sorts.
moments AS MATERIALIZED (
    SELECT "time", row_number() OVER (ORDER BY "time") AS moment
    FROM (SELECT began AS "time" FROM source_rows UNION SELECT ended FROM source_rows)
),
checked_rows AS MATERIALIZED (
    FROM source_rows
    WHERE CASE
        WHEN back_to_back NOT IN ('sequential', 'concurrent')
            THEN error('back_to_back must be sequential or concurrent.')
        WHEN case_key IS NULL OR activity IS NULL OR began IS NULL
            THEN error('A row has no case_id, no activity or no time. Filter such rows out.')
        WHEN typeof(began) = 'VARCHAR'
            THEN error('start_time and end_time are text. Cast them to a time type.')
        WHEN ended < began
            THEN error(concat('An instance of ', activity, ' ends before it starts, in case ', case_key))
        ELSE true
    END
),
instances AS (
    SELECT
        instance_key, case_key, activity, began AS start_time, NULL::BIGINT AS sort_key,
        starts.moment AS start_moment, ends.moment AS end_moment
    FROM checked_rows
    JOIN moments AS starts ON starts."time" = began
    JOIN moments AS ends ON ends."time" = ended
),
ordering AS (SELECT back_to_back = 'concurrent' AS is_strict, false AS breaks_ties),
ranked AS (
    SELECT case_key AS order_id, "position", activity, start_rank, end_rank
    FROM ({{include variants/ranks}})
),
trees AS ({{include variants/trees}})
SELECT order_id AS case_id, variant FROM ({{include variants/texts}})
