-- Only scalar functions can be written in Python, so the log goes in as one value, and the
-- patterns come out as one list.
CREATE OR REPLACE TEMP MACRO mine_infixes(
    {{parameters}},
    log := {{default_log}}
) AS TABLE
WITH
variants AS (FROM query_table({{include macros/log_path}} || '.variants')),
variant_nodes AS (FROM query_table({{include macros/log_path}} || '.variant_nodes')),
cases AS (FROM query_table({{include macros/log_path}} || '.cases')),
open_case_ids AS ({{include macros/open_case_ids}})
SELECT unnest(infixdb_mine(mined_log, { {{options}} }), max_depth := 2)
FROM ({{include mining/variants}}) AS mined_log
