-- Those of a log's tables that are views of Parquet files.
SELECT view_name
FROM duckdb_views()
WHERE database_name = current_database()
  AND lower(schema_name) = lower(current_schema())
  AND list_contains($names, view_name)
