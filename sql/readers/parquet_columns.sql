SELECT file_name, list(name) AS names FROM parquet_schema($paths) GROUP BY file_name
