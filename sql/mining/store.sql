INSERT INTO patterns BY NAME FROM found_patterns;
INSERT INTO pattern_nodes BY NAME FROM found_nodes;
INSERT INTO pattern_matches BY NAME FROM found_matches;
