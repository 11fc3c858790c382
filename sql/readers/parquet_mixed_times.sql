-- Columns of times that have a zone in one file and none in another. A union would hide that.
SELECT name
FROM parquet_schema($paths)
WHERE duckdb_type LIKE 'TIMESTAMP%'
GROUP BY name
HAVING count(DISTINCT regexp_matches(duckdb_type, 'TZ|WITH TIME ZONE')) > 1
    AND count(DISTINCT file_name) = count(*)
ORDER BY name
