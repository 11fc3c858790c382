INSERT INTO rewritten_nodes
SELECT tree + 1, node_id, parent_id, reverse_position, activity, is_loop, source_id, run
FROM found_trees
