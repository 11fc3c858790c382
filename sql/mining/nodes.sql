-- The nodes of the variants, with the operators of trees/tree.py, and 0 for a leaf.
--
-- Reads `variant_nodes`.
SELECT
    variant_id,
    node_id,
    depth,
    CASE operator COLLATE C WHEN 'sequence' THEN 1 WHEN 'concurrent' THEN 2 WHEN 'fall_through' THEN 3 ELSE 0 END AS operator,
    activity::VARCHAR AS activity
FROM variant_nodes
