CREATE OR REPLACE {{scope}} MACRO log_skeleton(
    log := {{default_log}},
    noise := 0, required := [], forbidden := [], split := [], boundary := []
) AS TABLE
WITH
given AS ({{include skeleton/options}}),
orders AS (SELECT order_id, case_count FROM query_table(log || '.orders')),
order_instances AS (
    SELECT order_id, "position", activity, start_rank, end_rank
    FROM query_table(log || '.order_instances')
),
options AS (
    SELECT given.*
    FROM given, ({{include skeleton/unknown_name}}) AS mistake (name)
    WHERE CASE WHEN name IS NULL THEN true ELSE error('The log has no activity ' || name || '.') END
),
{{include skeleton/steps}},
rules AS ({{include skeleton/rules}})
FROM rules
ORDER BY relation, source, target
