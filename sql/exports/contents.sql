-- The tables and views of the current database.
SELECT schema_name, table_name, estimated_size AS row_count
FROM duckdb_tables()
WHERE database_name = current_database() AND table_name <> 'infixdb_published'
UNION ALL
SELECT schema_name, view_name, NULL
FROM duckdb_views()
WHERE database_name = current_database()
