CREATE OR REPLACE {{scope}} MACRO {{name}}(source, back_to_back := 'sequential') AS TABLE
-- The source is read first, where none of the names below can hide it.
WITH source_rows AS MATERIALIZED (
    SELECT
        row_number() OVER () AS instance_key,
        case_id,
        case_id::VARCHAR COLLATE C AS case_text,
        activity::VARCHAR COLLATE C AS activity,
        coalesce(start_time, end_time) AS began,
        coalesce(end_time, start_time) AS ended,
        -- The caller's time zone would decide what the time without one means.
        contains(typeof(start_time), 'ZONE') <> contains(typeof(end_time), 'ZONE')
            AND CASE WHEN contains(typeof(end_time), 'ZONE') THEN start_time ELSE end_time END
                IS NOT NULL AS mixes_zones
    FROM query_table(source)
),
-- Times may be of any type that sorts.
moments AS MATERIALIZED (
    SELECT "time", row_number() OVER (ORDER BY "time" ASC) AS moment
    FROM (SELECT began AS "time" FROM source_rows UNION SELECT ended FROM source_rows)
),
checked_rows AS MATERIALIZED (
    FROM source_rows
    WHERE CASE
        WHEN back_to_back::VARCHAR COLLATE C NOT IN ('sequential', 'concurrent')
            THEN error('OptionError: back_to_back must be sequential or concurrent.')
        WHEN case_text IS NULL OR activity IS NULL OR began IS NULL THEN error(
            'OptionError: A row has no case_id, no activity or no time. Filter such rows out.'
        )
        WHEN typeof(began) = 'VARCHAR'
            THEN error('OptionError: start_time and end_time are text. Cast them to a time type.')
        WHEN mixes_zones THEN error(
            'OptionError: Only one of start_time and end_time has a time zone. Cast them alike.'
        )
        WHEN ended < began THEN error(concat(
            'OptionError: An instance of ', activity, ' ends before it starts, in case ', case_text
        ))
        ELSE true
    END
),
-- Cases are told apart by their exact text, and sorted by number, which is cheaper.
numbered_cases AS MATERIALIZED (
    SELECT case_text, any_value(case_id) AS case_id, min(instance_key) AS case_key
    FROM source_rows
    GROUP BY case_text
),
instances AS (
    SELECT
        instance_key, case_key, activity, began AS start_time, NULL::BIGINT AS sort_key,
        starts.moment AS start_moment, ends.moment AS end_moment
    FROM checked_rows
    JOIN numbered_cases USING (case_text)
    JOIN moments AS starts ON starts."time" = began
    JOIN moments AS ends ON ends."time" = ended
),
ordering AS (SELECT back_to_back = 'concurrent' AS is_strict, false AS breaks_ties),
ranked AS (
    SELECT case_key AS order_id, "position", activity, start_rank, end_rank
    FROM ({{include variants/ranks}})
),
trees AS ({{include variants/trees}})
SELECT case_id, variant
FROM ({{include variants/texts}})
JOIN numbered_cases ON case_key = order_id
