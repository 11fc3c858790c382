CREATE OR REPLACE {{scope}} MACRO {{name}}(
    log := {{default_log}},
    {{parameters}},
    source := NULL,
    back_to_back := NULL
) AS TABLE
WITH
source_table AS NOT MATERIALIZED ({{include macros/log_or_source}}),
runs AS NOT MATERIALIZED (FROM source_table),
orders AS NOT MATERIALIZED (
    FROM query_table(CASE WHEN source IS NULL THEN {{log_path}} || '.orders' ELSE 'runs' END)
),
cases AS NOT MATERIALIZED (
    FROM query_table(CASE WHEN source IS NULL THEN {{log_path}} || '.cases' ELSE 'runs' END)
),
stored_instances AS NOT MATERIALIZED (
    FROM query_table(CASE WHEN source IS NULL THEN {{log_path}} || '.order_instances' ELSE 'runs' END)
),
open_case_ids AS ({{include macros/open_case_ids}}),
arguments AS (
    SELECT
        noise AS noise, required AS required, forbidden AS forbidden, split AS split,
        boundary AS boundary, closed_only AS closed_only,
        coalesce(back_to_back, 'sequential') AS back_to_back, {{names_database}} AS names_database
)
FROM query(
    CASE WHEN source IS NULL THEN $$
        WITH
        order_instances AS (
            SELECT order_id, "position", activity COLLATE C AS activity, start_rank, end_rank FROM stored_instances
        ),
        given AS (FROM arguments, ({{include macros/own_log}})),
    $$
    WHEN closed_only THEN error('OptionError: closed_only needs a loaded log. Filter the open cases out of the source.')
    ELSE $$
        WITH
        source_cases AS MATERIALIZED ({{include macros/source_cases}}),
        order_instances AS MATERIALIZED ({{include macros/source_order_instances}}),
        orders AS (SELECT order_id, count(*) AS case_count FROM source_cases GROUP BY order_id),
        open_case_ids AS (SELECT NULL::VARCHAR AS case_id WHERE false),
        cases AS (SELECT case_id::VARCHAR AS case_id, order_id FROM source_cases),
        given AS (FROM arguments),
    $$ END || $$
        options AS MATERIALIZED (WITH options AS ({{include skeleton/options}}) FROM ({{include skeleton/learning_options}})),
        kept_orders AS ({{include skeleton/kept_orders}}),
        traces AS (WITH unsplit_traces AS ({{include skeleton/traces}}) FROM ({{include skeleton/split}})),
        alphabet AS ({{include skeleton/alphabet}}),
        instances AS ({{include skeleton/instances}}),
        presence AS ({{include skeleton/presence}})
        SELECT relation, a.activity AS source, b.activity AS target, confidence
        FROM ({{include skeleton/rules}})
        JOIN alphabet AS a ON a.activity_id = source_id
        JOIN alphabet AS b ON b.activity_id = target_id
    $$
) AS rules
ORDER BY rules.relation ASC, rules.source ASC, rules.target ASC
