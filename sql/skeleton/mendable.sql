-- The rows of `broken`, and whether some continuation of the order would satisfy each one's rule.
--
-- Also reads `options`, and `split_instances` of traces.sql.
WITH
splitters AS (SELECT pair[1] AS split, pair[2] AS splitter FROM (SELECT unnest(options.split) AS pair FROM options)),
-- Once its splitter has occurred, under any name, every later a is an a.1.
past AS (
    SELECT order_id, list(DISTINCT split || '.0') AS names
    FROM split_instances
    JOIN splitters ON activity = splitter
        OR (starts_with(activity, splitter || '.') AND splitter IN (SELECT split FROM splitters))
    GROUP BY order_id
),
boundaries AS (
    SELECT order_id, max(start_rank) AS last_boundary FROM split_instances WHERE is_boundary GROUP BY order_id
),
needs AS (
    SELECT
        broken.*,
        -- The activity that would have to come.
        CASE
            WHEN relation = 'min_count' THEN source
            WHEN relation = 'equivalence' THEN if(source_count < target_count, source, target)
            WHEN relation = 'response' AND coalesce(last_boundary <= offence_end, true) THEN target
            WHEN relation = 'precedence' AND source = '[end]' THEN target
            -- A boundary would hide the activity from the end.
            WHEN (relation = 'not_response' AND target = '[end]') OR (relation = 'not_precedence' AND source = '[end]')
                THEN list_filter(options.boundary, lambda name: name NOT IN (source, target))[1]
        END AS needed
    FROM broken LEFT JOIN boundaries USING (order_id) CROSS JOIN options
)
SELECT
    needs.* EXCLUDE (needed, offence_end),
    coalesce(needed NOT IN ('[start]', '[end]'), false)
        AND coalesce(len(list_filter(past.names, lambda name: starts_with(needed || '.', name || '.'))), 0) = 0
        AS is_mendable
FROM needs LEFT JOIN past USING (order_id)
