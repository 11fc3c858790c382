-- A row if the schema $name of the current database holds anything, which keeps it from being dropped.
WITH contents AS (
    SELECT database_name, schema_name FROM duckdb_tables()
    UNION ALL SELECT database_name, schema_name FROM duckdb_views()
    UNION ALL SELECT database_name, schema_name FROM duckdb_sequences()
    UNION ALL SELECT database_name, schema_name FROM duckdb_types() WHERE NOT internal
    UNION ALL SELECT database_name, schema_name FROM duckdb_functions()
)
FROM contents WHERE database_name = current_database() AND schema_name = $name LIMIT 1
