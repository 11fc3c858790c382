-- Format 1 stored pattern_nodes as a table. Each of its patterns becomes one subtree.
INSERT INTO subtree_nodes BY NAME SELECT * RENAME (pattern_id AS subtree_id) FROM pattern_nodes;
INSERT INTO pattern_subtrees SELECT pattern_id, 1, pattern_id, 0, false FROM patterns;
