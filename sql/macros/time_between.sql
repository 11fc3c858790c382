CREATE OR REPLACE {{scope}} MACRO {{name}}(
    from_activity, to_activity, every := false, log := {{default_log}}
) AS TABLE
WITH
instances AS NOT MATERIALIZED (
    SELECT
        instance_id - "position" AS case_key, case_id, "position", activity COLLATE C AS activity,
        start_time, end_time, start_rank, end_rank
    FROM query_table({{include macros/log_path}} || '.activity_instances')
),
known AS MATERIALIZED (
    SELECT DISTINCT activity COLLATE C AS activity
    FROM query_table({{include macros/log_path}} || '.order_instances')
),
activity_pairs AS MATERIALIZED (
    SELECT
        1 AS pair_id, from_activity::VARCHAR COLLATE C AS source,
        to_activity::VARCHAR COLLATE C AS target, every::BOOLEAN AS takes_every
    FROM query_table({{include macros/log_path}} || '.runs')
    WHERE CASE
        WHEN step <> 'variants' THEN false
        WHEN NOT ({{include macros/is_own_log}}) THEN error({{other_database}})
        WHEN NOT EXISTS (FROM known WHERE activity = from_activity::VARCHAR COLLATE C)
            THEN error(concat('OptionError: There is no activity ''', from_activity, '''.'))
        WHEN NOT EXISTS (FROM known WHERE activity = to_activity::VARCHAR COLLATE C)
            THEN error(concat('OptionError: There is no activity ''', to_activity, '''.'))
        WHEN (SELECT start_time FROM instances LIMIT 1) IS NULL
            THEN error('OptionError: time_between needs timestamps, and this log has none.')
        ELSE true
    END
)
SELECT case_id, start_time, end_time, seconds FROM ({{include timing/time_between}})
