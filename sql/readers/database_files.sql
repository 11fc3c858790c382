SELECT database_name, path FROM duckdb_databases() WHERE path IS NOT NULL
