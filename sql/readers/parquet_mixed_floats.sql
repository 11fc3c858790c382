-- Columns of floats in only some files. A union would turn 1 into 1.0, or round long integers.
SELECT name
FROM parquet_schema($paths)
GROUP BY name
HAVING count(DISTINCT duckdb_type IN ('FLOAT', 'DOUBLE')) > 1
ORDER BY name
