-- The tables and views of the current database. A view has no row_count.
SELECT schema_name, table_name, estimated_size AS row_count
FROM duckdb_tables()
WHERE database_name = current_database()
UNION ALL
SELECT schema_name, view_name, NULL
FROM duckdb_views()
WHERE database_name = current_database()
