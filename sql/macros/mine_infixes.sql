-- Only scalar functions can be written in Python, so the log goes in as one value, and the
-- patterns come out as one list.
CREATE OR REPLACE TEMP MACRO mine_infixes(
    min_support := NULL, min_count := NULL, top := NULL, weight := NULL, count := NULL,
    keep := NULL, max_size := NULL, max_patterns := NULL, start_end := NULL, fold_loops := NULL,
    log := {{default_log}}
) AS TABLE
WITH
variants AS (FROM query_table({{include macros/log_path}} || '.variants')),
variant_nodes AS (FROM query_table({{include macros/log_path}} || '.variant_nodes')),
cases AS (FROM query_table({{include macros/log_path}} || '.cases'))
SELECT unnest(infixdb_mine(mined_log, {
    'min_support': min_support::VARCHAR,
    'min_count': min_count,
    'top': top,
    'weight': weight,
    'count': count,
    'keep': keep,
    'max_size': max_size,
    'max_patterns': max_patterns,
    'start_end': start_end::BOOLEAN,
    'fold_loops': fold_loops::BOOLEAN
}), max_depth := 2)
FROM ({{include mining/variants}}) AS mined_log
