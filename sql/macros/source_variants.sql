-- The variant of each case of a user's table or view.
--
-- Reads the inputs of source_rows.sql.
WITH
source_cases AS MATERIALIZED ({{include macros/source_cases}}),
ranked AS MATERIALIZED ({{include macros/source_order_instances}}),
trees AS ({{include variants/trees}}),
texts AS ({{include variants/texts}})
SELECT case_id, variant FROM source_cases JOIN texts USING (order_id)
