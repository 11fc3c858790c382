-- Macros that have one of our names but not our mark.
SELECT DISTINCT function_name
FROM duckdb_functions()
WHERE database_name = $catalog
  AND schema_name = 'main'
  AND list_contains($names, lower(function_name))
  AND NOT starts_with(coalesce(comment, ''), $mark)
