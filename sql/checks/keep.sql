-- Keeps what the last check found under its $name.
INSERT INTO infixdb_broken_rules BY NAME SELECT $name::VARCHAR AS check_name, * FROM ({{include checks/broken}})
