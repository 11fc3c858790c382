SELECT comment
FROM duckdb_tables()
WHERE database_name = current_database() AND schema_name = current_schema() AND table_name = $table
