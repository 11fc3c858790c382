INSERT INTO rewritten_nodes BY NAME FROM found_trees
