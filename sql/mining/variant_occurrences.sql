-- The positions in each variant of one row of `patterns`, for a lateral join.
--
-- Reads `pattern_matches`.
--
-- A filter on pattern_id gets in here only if the view computes nothing above that join, and if
-- the join is more than an equality, which DuckDB would answer for all patterns. So the unnest.
WITH chosen AS (
    FROM (SELECT unnest([patterns.pattern_id]) AS pattern_id) JOIN pattern_matches USING (pattern_id)
)
SELECT
    variant_id,
    row_number() OVER (PARTITION BY variant_id ORDER BY last_node_id ASC)::INTEGER AS occurrence,
    node_ids,
    later_parts
FROM ({{include mining/matched_leaves}})
-- A root that is not a sequence occurs once at a node, where its inner sequence matches first.
QUALIFY root_is_sequence OR last_node_id = min(last_node_id) OVER (PARTITION BY variant_id, root_id)
