CREATE OR REPLACE {{scope}} MACRO {{name}}(
    from_activity, to_activity, every := false, log := {{default_log}}, source := NULL, back_to_back := NULL
) AS TABLE
WITH
source_table AS NOT MATERIALIZED ({{include macros/log_or_source}}),
runs AS NOT MATERIALIZED (FROM source_table),
activity_instances AS NOT MATERIALIZED (
    FROM query_table(CASE WHEN source IS NULL THEN {{log_path}} || '.activity_instances' ELSE 'runs' END)
),
cases AS NOT MATERIALIZED (
    FROM query_table(CASE WHEN source IS NULL THEN {{log_path}} || '.cases' ELSE 'runs' END)
),
order_instances AS NOT MATERIALIZED (
    FROM query_table(CASE WHEN source IS NULL THEN {{log_path}} || '.order_instances' ELSE 'runs' END)
),
arguments AS (
    SELECT
        CASE WHEN typeof(from_activity) LIKE '%]' THEN from_activity::VARCHAR[] ELSE [from_activity::VARCHAR] END AS from_names,
        CASE WHEN typeof(to_activity) LIKE '%]' THEN to_activity::VARCHAR[] ELSE [to_activity::VARCHAR] END AS to_names,
        every::BOOLEAN AS takes_every,
        coalesce(back_to_back, 'sequential') AS back_to_back, {{names_database}} AS names_database
)
FROM query(
    CASE WHEN source IS NULL THEN $$
        WITH
        instances AS NOT MATERIALIZED (
            SELECT
                instance_id - "position" AS case_key, case_id, "position", activity COLLATE C AS activity,
                start_time, end_time, start_rank, end_rank
            FROM activity_instances
        ),
        known AS MATERIALIZED (SELECT DISTINCT activity COLLATE C AS activity FROM order_instances),
        given AS (
            SELECT *, EXISTS (FROM cases WHERE start_time IS NOT NULL) AS has_times
            FROM arguments, ({{include macros/own_log}})
        ),
    $$ ELSE $$
        WITH
        source_rows AS MATERIALIZED ({{include macros/source_rows}}),
        known AS MATERIALIZED (SELECT DISTINCT activity FROM source_rows),
        ordering AS (SELECT back_to_back = 'concurrent' AS is_strict, false AS breaks_ties FROM arguments),
        -- Other activities have no say in the order of these.
        instances AS MATERIALIZED (
            WITH instances AS MATERIALIZED (
                SELECT *, row_number() OVER () AS instance_key, started AS start_moment, ended AS end_moment, NULL::BIGINT AS sort_key
                FROM source_rows
                WHERE activity IN (SELECT unnest(from_names || to_names) COLLATE C FROM arguments)
            )
            SELECT
                case_key, cast_to_type(case_key, (SELECT case_id FROM (SELECT *, '' AS case_id FROM source_table) LIMIT 0)) AS case_id,
                "position", activity, start_rank, end_rank,
                make_timestamptz(start_time) AS start_time, make_timestamptz(end_time) AS end_time
            FROM ({{include variants/ranks}})
        ),
        given AS (SELECT *, EXISTS (FROM source_rows WHERE start_time IS NOT NULL) AS has_times FROM arguments),
    $$ END || $$
        activity_pairs AS MATERIALIZED (
            SELECT 1 AS pair_id, from_name COLLATE C AS source, to_name COLLATE C AS target, takes_every
            FROM given
            LEFT JOIN (SELECT unnest(from_names) AS from_name FROM arguments) ON true
            LEFT JOIN (SELECT unnest(to_names) AS to_name FROM arguments) ON true
            WHERE CASE
                WHEN NOT EXISTS (FROM known) THEN false
                WHEN NOT EXISTS (FROM known WHERE activity = from_name COLLATE C)
                    THEN error(concat('OptionError: There is no activity ''', from_name, '''.'))
                WHEN NOT EXISTS (FROM known WHERE activity = to_name COLLATE C)
                    THEN error(concat('OptionError: There is no activity ''', to_name, '''.'))
                WHEN NOT has_times THEN error('OptionError: time_between needs timestamps, and this log has none.')
                ELSE true
            END
        )
        SELECT case_id, start_time, end_time, seconds FROM ({{include timing/time_between}})
    $$
)
