-- Schema names ignore letter case, and keep the spelling that they were made with.
SELECT coalesce(any_value(schema_name), $name) AS name
FROM duckdb_schemas()
WHERE database_name = $catalog AND lower(schema_name) = lower($name)
