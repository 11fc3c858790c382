CREATE OR REPLACE {{scope}} MACRO {{name}}(
    log := {{default_log}},
    {{parameters}}
) AS TABLE
WITH
orders AS (SELECT order_id, case_count FROM query_table({{include macros/log_path}} || '.orders')),
cases AS (SELECT case_id, order_id FROM query_table({{include macros/log_path}} || '.cases')),
open_case_ids AS ({{include macros/open_case_ids}}),
order_instances AS (
    SELECT order_id, "position", activity COLLATE C AS activity, start_rank, end_rank
    FROM query_table({{include macros/log_path}} || '.order_instances')
),
given AS (
    SELECT
        noise AS noise, required AS required, forbidden AS forbidden, split AS split,
        boundary AS boundary, closed_only AS closed_only
    FROM query_table({{include macros/log_path}} || '.runs')
    WHERE CASE
        WHEN step <> 'variants' THEN false
        WHEN {{include macros/is_own_log}} THEN true
        ELSE error({{other_database}})
    END
),
{{include skeleton/options}},
options AS MATERIALIZED ({{include skeleton/learning_options}}),
{{include skeleton/traces}},
rules AS ({{include skeleton/rules}})
FROM rules
ORDER BY relation ASC, source ASC, target ASC
