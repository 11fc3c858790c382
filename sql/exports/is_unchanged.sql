-- Fails unless the file is a published copy.
ATTACH {{file}} AS published (TYPE duckdb, READ_ONLY);
USE published;
SELECT count(*) = 0 AS is_so
FROM (
    FROM ({{include exports/contents}})
    EXCEPT
    SELECT schema_name, table_name, row_count FROM infixdb_published
)
