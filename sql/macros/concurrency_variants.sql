CREATE OR REPLACE {{scope}} MACRO concurrency_variants(
    source, back_to_back := 'sequential'
) AS TABLE
-- The source is read first, where none of the names below can hide it.
WITH source_rows AS MATERIALIZED (
    SELECT
        row_number() OVER () AS instance_key,
        case_id AS case_key,
        activity::VARCHAR AS activity,
        coalesce(start_time, end_time) AS start_moment,
        coalesce(end_time, start_time) AS end_moment
    FROM query_table(source)
),
instances AS (
    SELECT *, start_moment AS start_time, NULL::BIGINT AS sort_key
    FROM source_rows
    WHERE CASE
        WHEN back_to_back NOT IN ('sequential', 'concurrent')
            THEN error('back_to_back must be sequential or concurrent.')
        WHEN case_key IS NULL OR activity IS NULL OR start_moment IS NULL
            THEN error('A row has no case_id, no activity or no time. Filter such rows out.')
        WHEN typeof(start_moment) = 'VARCHAR'
            THEN error('start_time and end_time are text. Cast them to a time type.')
        WHEN end_moment < start_moment
            THEN error(concat('An instance of ', activity, ' ends before it starts, in case ', case_key))
        ELSE true
    END
),
ordering AS (SELECT back_to_back = 'concurrent' AS is_strict, false AS breaks_ties),
ranked AS (
    SELECT case_key AS order_id, "position", activity, start_rank, end_rank
    FROM ({{include variants/ranks}})
),
trees AS ({{include variants/trees}})
SELECT order_id AS case_id, variant FROM ({{include variants/texts}})
