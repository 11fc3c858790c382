CREATE OR REPLACE TEMP TABLE source_rows AS SELECT unnest($words::VARCHAR[]) AS word
