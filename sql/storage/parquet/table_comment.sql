SELECT comment
FROM (
    SELECT database_name, schema_name, table_name, comment FROM duckdb_tables()
    UNION ALL
    SELECT database_name, schema_name, view_name, comment FROM duckdb_views()
)
WHERE database_name = current_database()
  AND lower(schema_name) = lower(current_schema())
  AND table_name = $table
