-- Workers know a file by its absolute path, and the user by the name that they gave.
INSERT INTO rejected_rows
SELECT * REPLACE ($names[list_position($paths, source)] AS source) FROM {{rejected_rows}}
