-- The columns of one table or view, with their types and comments.
SELECT column_name, data_type, comment
FROM duckdb_columns()
WHERE database_name = $catalog AND schema_name = $schema AND table_name = $table
ORDER BY column_index
