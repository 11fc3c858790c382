-- The columns of the files in $paths, and what a union of the files would blur in their types.
SELECT
    file_name AS file,
    name,
    CASE
        WHEN type = 'INT96' THEN 'INT96'
        WHEN regexp_matches(duckdb_type, '^TIMESTAMP.*(TZ|WITH TIME ZONE)') THEN 'with a time zone'
        WHEN duckdb_type LIKE 'TIMESTAMP%' THEN 'without a time zone'
        WHEN duckdb_type = 'DATE' THEN 'dates'
        WHEN duckdb_type IN ('FLOAT', 'DOUBLE') THEN 'float'
    END AS kind
FROM parquet_schema($paths)
