INSERT INTO patterns BY NAME FROM found_patterns;

INSERT INTO pattern_nodes
SELECT pattern_id, node_id, parent_id, "position", depth, operator, activity, is_loop, is_artificial
FROM found_nodes;

INSERT INTO pattern_match_sets SELECT pattern_id, match_set FROM found_match_sets;

INSERT INTO match_sets FROM found_matches;
