INSERT INTO {{table}} BY NAME FROM found_rows
