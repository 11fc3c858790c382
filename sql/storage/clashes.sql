-- Tables and views that have one of our names but not our mark.
WITH existing AS (
    SELECT database_name, schema_name, table_name AS name, comment FROM duckdb_tables()
    UNION ALL
    SELECT database_name, schema_name, view_name, comment FROM duckdb_views()
)
SELECT name
FROM existing
WHERE database_name = $catalog
  AND lower(schema_name) = lower($schema)
  AND list_contains($names, lower(name))
  AND NOT starts_with(coalesce(comment, ''), $mark)
ORDER BY name
