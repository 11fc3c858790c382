-- The tables and views of the current schema. Those whose comment starts with $mark are ours.
WITH relations AS (
    SELECT database_name, schema_name, table_name AS name, 'TABLE' AS kind, comment, column_count
    FROM duckdb_tables()
    UNION ALL
    SELECT database_name, schema_name, view_name, 'VIEW', comment, NULL FROM duckdb_views()
)
SELECT name, kind, starts_with(coalesce(comment, ''), $mark) AS is_ours, comment, column_count
FROM relations
WHERE database_name = current_database() AND lower(schema_name) = lower(current_schema())
ORDER BY name
