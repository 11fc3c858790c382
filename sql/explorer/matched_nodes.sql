-- The leaves that a pattern matches, in each of a few variants.
WITH chosen AS (
    FROM pattern_matches WHERE pattern_id = $pattern_id AND list_contains($variant_ids, variant_id)
)
SELECT variant_id, list(node_id) AS node_ids
FROM ({{include mining/matched_leaves}})
GROUP BY variant_id
