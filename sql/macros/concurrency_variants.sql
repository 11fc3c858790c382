CREATE OR REPLACE {{scope}} MACRO {{name}}(source, back_to_back := 'sequential') AS TABLE
WITH
source_table AS NOT MATERIALIZED (FROM query_table(source)),
arguments AS (SELECT back_to_back AS back_to_back)
FROM query(CASE WHEN source IS NULL THEN error('OptionError: Name a table or view as the source.') ELSE $$
    WITH
    source_cases AS MATERIALIZED ({{include macros/source_cases}}),
    ranked AS MATERIALIZED ({{include macros/source_order_instances}}),
    trees AS ({{include variants/trees}}),
    texts AS ({{include variants/texts}})
    SELECT case_id, variant FROM source_cases JOIN texts USING (order_id)
$$ END)
