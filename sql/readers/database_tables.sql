SELECT
    CASE WHEN table_schema = 'main' THEN '' ELSE table_schema || '.' END || table_name AS name,
    table_schema,
    table_name
FROM information_schema.tables
WHERE table_catalog = $catalog
ORDER BY name
