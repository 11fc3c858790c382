-- The tables of the database $catalog, with the columns that hold values, and their foreign keys.
WITH
stored_columns AS (
    SELECT table_oid, list(column_name ORDER BY column_index) AS "columns"
    FROM duckdb_columns()
    WHERE database_name = $catalog AND NOT is_generated
    GROUP BY table_oid
),
keys AS (
    SELECT
        table_oid,
        list({'table': referenced_table, 'columns': constraint_column_names, 'targets': referenced_column_names})
            AS foreign_keys
    FROM duckdb_constraints()
    WHERE database_name = $catalog AND constraint_type = 'FOREIGN KEY'
    GROUP BY table_oid
)
SELECT schema_name, table_name, "columns", coalesce(foreign_keys, []) AS foreign_keys
FROM duckdb_tables() JOIN stored_columns USING (table_oid) LEFT JOIN keys USING (table_oid)
WHERE database_name = $catalog
