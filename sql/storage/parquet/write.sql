COPY ({{rows}}) TO {{file}} (FORMAT parquet)
