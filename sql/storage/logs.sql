-- A log is a schema with our `runs` table.
SELECT schema_name
FROM duckdb_tables()
WHERE database_name = $catalog AND table_name = 'runs' AND starts_with(comment, $mark)
ORDER BY schema_name
