-- Only scalar functions can be written in Python, so the log goes in as one value, and the
-- patterns come out as one list.
CREATE OR REPLACE TEMP MACRO mine_infixes(
    {{parameters}},
    log := {{default_log}},
    source := NULL,
    back_to_back := NULL
) AS TABLE
WITH
source_table AS NOT MATERIALIZED ({{include macros/log_or_source}}),
runs AS NOT MATERIALIZED (FROM source_table),
variants AS NOT MATERIALIZED (
    FROM query_table(CASE WHEN source IS NULL THEN {{log_path}} || '.variants' ELSE 'runs' END)
),
variant_nodes AS NOT MATERIALIZED (
    FROM query_table(CASE WHEN source IS NULL THEN {{log_path}} || '.variant_nodes' ELSE 'runs' END)
),
cases AS NOT MATERIALIZED (
    FROM query_table(CASE WHEN source IS NULL THEN {{log_path}} || '.cases' ELSE 'runs' END)
),
open_case_ids AS ({{include macros/open_case_ids}}),
arguments AS (SELECT coalesce(back_to_back, 'sequential') AS back_to_back)
SELECT unnest(infixdb_mine(mined_log, { {{options}} }), max_depth := 2)
FROM query(
    CASE WHEN source IS NULL THEN ''
    WHEN closed_only THEN error('OptionError: closed_only needs a loaded log. Filter the open cases out of the source.')
    ELSE $$
        WITH
        source_cases AS MATERIALIZED ({{include macros/source_cases}}),
        ranked AS MATERIALIZED ({{include macros/source_order_instances}}),
        trees AS ({{include variants/trees}}),
        texts AS ({{include variants/texts}}),
        orders AS (SELECT order_id, count(*) AS case_count FROM source_cases GROUP BY order_id),
        open_case_ids AS (SELECT NULL::VARCHAR AS case_id WHERE false),
        variants AS MATERIALIZED (
            SELECT
                row_number() OVER (ORDER BY sum(case_count) DESC, min(order_id) ASC)::INTEGER AS variant_id,
                sum(case_count)::BIGINT AS case_count,
                min(order_id) AS order_id
            FROM texts JOIN orders USING (order_id)
            GROUP BY variant COLLATE C
        ),
        variant_nodes AS (
            SELECT variant_id, node_id, depth, operator::VARCHAR AS operator, activity
            FROM trees JOIN variants USING (order_id)
        ),
        -- Only an open case is asked for its variant.
        cases AS (SELECT case_id::VARCHAR AS case_id, NULL::INTEGER AS variant_id FROM source_cases)
    $$ END || $$
        SELECT
            *,
            (SELECT list(node) FROM ({{include mining/nodes}}) AS node) AS nodes,
            (SELECT list(variant_id) FROM ({{include mining/open_variants}})) AS open_ids,
            try(parse_formatted_bytes(current_setting('memory_limit'))) AS memory
        FROM ({{include mining/variants}})
    $$
) AS mined_log
