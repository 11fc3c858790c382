-- A stage over a `scan` of Parquet files or frames, with the columns of create_stage.sql.
-- Numbering rows from their place, and the rows before each file, keeps the scan parallel.
SELECT
    {{rows_before}}[file_index::BIGINT + 1] + file_row_number + 1 AS number,
    file_index::INTEGER AS file,
    file_row_number + 1 AS line,
    NULL::VARCHAR AS fault,
    NULL::VARCHAR AS content,
    {{columns}}
FROM {{scan}}
