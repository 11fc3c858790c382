CREATE OR REPLACE {{scope}} MACRO {{name}}(source, back_to_back := 'sequential') AS TABLE
WITH
source_table AS NOT MATERIALIZED (FROM query_table(source)),
arguments AS (SELECT back_to_back AS back_to_back)
FROM query(CASE WHEN source IS NULL THEN error('OptionError: Name a table or view as the source.') ELSE $$
    {{include macros/source_variants}}
$$ END)
