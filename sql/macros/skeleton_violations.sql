CREATE OR REPLACE {{scope}} MACRO {{name}}(source, against := {{default_log}}) AS TABLE
WITH
source_table AS NOT MATERIALIZED (FROM query_table(source)),
runs AS (FROM query_table({{log_path}} || '.runs')),
stored_activities AS (FROM query_table({{log_path}} || '.skeleton_activities')),
stored_rules AS (FROM query_table({{log_path}} || '.skeleton_relations')),
arguments AS (SELECT {{names_database}} AS names_database)
FROM query(CASE WHEN source IS NULL THEN error('OptionError: Name a table or view as the source.') ELSE $$
    WITH
    -- What is in order under one setting is concurrent under another, so the source is ordered as the log was.
    learnt AS MATERIALIZED (
        SELECT own_log.settings ->> 'back_to_back' AS back_to_back, skeleton.settings
        FROM ({{include macros/own_log}}) AS own_log, (SELECT any_value(settings) AS settings FROM runs WHERE step = 'skeleton') AS skeleton
        WHERE CASE
            WHEN skeleton.settings IS NULL THEN error('OptionError: That log has no skeleton. Run `infixdb skeleton` first.')
            WHEN (own_log.settings ->> 'granularity') IS NOT NULL THEN error(
                'OptionError: The rules come from a log with a granularity. Load the source with it too, and use `check`.'
            )
            ELSE true
        END
    ),
    arguments AS (SELECT back_to_back FROM learnt),
    source_cases AS MATERIALIZED ({{include macros/source_cases}}),
    order_instances AS MATERIALIZED ({{include macros/source_order_instances}}),
    orders AS (SELECT order_id, count(*) AS case_count FROM source_cases GROUP BY order_id),
    open_case_ids AS (SELECT NULL::VARCHAR AS case_id WHERE false),
    cases AS (SELECT case_id::VARCHAR AS case_id, order_id FROM source_cases),
    given AS (
        SELECT
            0 AS noise,
            false AS closed_only,
            unnest(from_json(
                settings,
                '{"required": ["VARCHAR"], "forbidden": ["VARCHAR"], "split": [["VARCHAR"]], "boundary": ["VARCHAR"]}'
            ))
        FROM learnt
    ),
    options AS MATERIALIZED ({{include skeleton/options}}),
    kept_orders AS ({{include skeleton/kept_orders}}),
    traces AS (WITH unsplit_traces AS ({{include skeleton/traces}}) FROM ({{include skeleton/split}})),
    model_activities AS (
        SELECT activity COLLATE C AS activity, representative COLLATE C AS representative, min_allowed, max_allowed
        FROM stored_activities
    ),
    model_rules AS (
        SELECT relation, source COLLATE C AS source, target COLLATE C AS target, confidence FROM stored_rules
    ),
    wording AS (
        FROM (VALUES {{wording}}) AS forms (has_boundary, relation, is_exact, rule_form, breach_form, strength)
        WHERE has_boundary = (SELECT len(boundary) > 0 FROM options)
    ),
    unmet AS MATERIALIZED (SELECT *, false AS is_open FROM ({{include skeleton/violations}})),
    broken AS ({{include skeleton/worded}})
    SELECT
        case_id, relation,
        -- Without the collation, which would refuse a join to a column that has another.
        decode(encode(source)) AS source, decode(encode(target)) AS target,
        make_timestamptz(start_times[list_place]) AS start_time, weight,
        decode(encode(rule)) AS rule, decode(encode(explanation)) AS explanation
    FROM ({{include skeleton/weighed}})
    JOIN source_cases USING (order_id)
    LEFT JOIN (SELECT order_id, "position", list_place FROM order_instances) USING (order_id, "position")
$$ END)
