-- Makes the temporary table `unmet`: the rules that the open and the closed cases of each order
-- break or have yet to meet. Unless $named is NULL, it sees only those activities, less quotes.
--
-- Reads the inputs of options.sql, and the skeleton in `model_activities` and `model_rules`.

CREATE OR REPLACE TEMP TABLE unmet AS
WITH
order_instances AS NOT MATERIALIZED (
    FROM order_instances
    WHERE $named::VARCHAR[] IS NULL OR list_contains($named::VARCHAR[], replace(activity, '"', ''))
),
given AS (SELECT unnest($options)),
{{include skeleton/options}},
options AS (FROM asked),
{{include skeleton/traces}},
broken AS ({{include skeleton/violations}}),
/* with split */
splitters AS (SELECT pair[1] AS split, pair[2] AS splitter FROM (SELECT unnest(options.split) AS pair FROM options)),
-- Once its splitter has occurred, under any name, every later a is an a.1.
past AS (
    SELECT order_id, list(DISTINCT split || '.0') AS names
    FROM split_instances
    JOIN splitters ON activity = splitter
        OR (starts_with(activity, splitter || '.') AND splitter IN (SELECT split FROM splitters))
    GROUP BY order_id
),
/* end */
/* with boundary */
boundaries AS (
    SELECT order_id, max(start_rank) AS last_boundary FROM split_instances WHERE is_boundary GROUP BY order_id
),
/* end */
-- A rule can be mended if some continuation of the order would satisfy it.
needs AS (
    SELECT
        broken.*,
        -- The activity that would have to come.
        CASE
            WHEN relation = 'min_count' THEN source
            WHEN relation = 'equivalence' THEN if(source_count < target_count, source, target)
            WHEN relation = 'response' /* with boundary */ AND coalesce(last_boundary <= offence_end, true) /* end */ THEN target
            WHEN relation = 'precedence' AND source = '[end]' THEN target
            /* with boundary */
            -- A boundary would hide the activity from the end.
            WHEN (relation = 'not_response' AND target = '[end]') OR (relation = 'not_precedence' AND source = '[end]')
                THEN list_filter(options.boundary, lambda name: name NOT IN (source, target))[1]
            /* end */
        END AS needed
    FROM broken /* with boundary */ LEFT JOIN boundaries USING (order_id) CROSS JOIN options /* end */
)
SELECT
    needs.* EXCLUDE (needed, offence_end),
    is_open,
    is_open AND coalesce(needed NOT IN ('[start]', '[end]'), false)
        /* with split */
        AND coalesce(len(list_filter(past.names, lambda name: starts_with(needed || '.', name || '.'))), 0) = 0
        /* end */
        AS is_obligation
FROM needs
JOIN order_groups USING (order_id)
/* with split */ LEFT JOIN past USING (order_id) /* end */;
