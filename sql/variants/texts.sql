-- The text of each tree in `trees`.
SELECT order_id, string_agg(piece, '' ORDER BY node_id ASC) AS variant, count(*)::INTEGER AS size
FROM trees
GROUP BY order_id
