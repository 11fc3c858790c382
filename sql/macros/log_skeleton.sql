-- A macro reads the caller's database, and cannot know its own. So a stored one holds the `stamps`
-- of its database's logs, and refuses any other log that was named without a database.
CREATE OR REPLACE {{scope}} MACRO {{name}}(
    log := {{default_log}},
    {{parameters}}
) AS TABLE
WITH
orders AS (SELECT order_id, case_count FROM query_table({{include macros/log_path}} || '.orders')),
order_instances AS (
    SELECT order_id, "position", activity COLLATE C AS activity, start_rank, end_rank
    FROM query_table({{include macros/log_path}} || '.order_instances')
),
given AS (
    SELECT
        noise AS noise, required AS required, forbidden AS forbidden, split AS split,
        boundary AS boundary
    FROM query_table({{include macros/log_path}} || '.runs')
    WHERE CASE
        WHEN step <> 'variants' THEN false
        WHEN {{stamps}} IS NULL OR list_contains({{stamps}}, epoch_us(run_at)) THEN true
        WHEN log = {{include macros/log_path}} THEN true
        ELSE error({{other_database}})
    END
),
{{include skeleton/options}},
options AS MATERIALIZED ({{include skeleton/learning_options}}),
{{include skeleton/traces}},
rules AS ({{include skeleton/rules}})
FROM rules
ORDER BY relation ASC, source ASC, target ASC
