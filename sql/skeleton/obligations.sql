-- The rows of `broken`, each with whether some continuation of its order would mend it.
--
-- Reads `broken` (order_id, relation, `sources` and `targets` as lists, and the columns of breaches.sql),
-- `traces` and `options`.
WITH
splitters AS (SELECT pair[1] AS split, pair[2] AS splitter FROM (SELECT unnest(options.split) AS pair FROM options)),
-- Once its splitter has occurred, under any name, every later a is an a.1.
past AS (
    SELECT order_id, list(DISTINCT split || '.0.') AS prefixes
    FROM traces
    JOIN splitters ON activity = splitter
        OR (starts_with(activity, splitter || '.') AND splitter IN (SELECT split FROM splitters))
    GROUP BY order_id
),
-- The activities of which one would have to come.
needs AS (
    SELECT
        broken.*,
        CASE
            WHEN relation = 'equivalence' AND source_count < target_count THEN sources
            WHEN relation IN ('equivalence', 'responded_existence', 'min_count') THEN targets
            WHEN relation = 'response' AND NOT is_cut_off THEN targets
            WHEN relation = 'precedence' AND sources = ['[end]'] THEN targets
            -- A boundary would hide the activity from the end.
            WHEN (relation = 'not_response' AND targets = ['[end]']) OR (relation = 'not_precedence' AND sources = ['[end]'])
                THEN list_filter(options.boundary, lambda name: NOT list_contains(sources || targets, name))
        END AS needed
    FROM broken, options
)
SELECT
    needs.* EXCLUDE (needed),
    coalesce(list_bool_or(list_transform(needed, lambda name: name NOT IN ('[start]', '[end]')
        AND list_bool_or(list_transform(prefixes, lambda prefix: starts_with(name || '.', prefix))) IS NOT true
    )), false) AS is_mendable
FROM needs LEFT JOIN past USING (order_id)
