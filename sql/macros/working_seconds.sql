-- Without a `log`, it reads that whose tables the caller's plain names mean.
CREATE OR REPLACE MACRO {{name}}(from_time, to_time, log := {{named_log}}) AS (
    WITH
    spans AS NOT MATERIALIZED (SELECT from_time::TIMESTAMPTZ AS start_time, to_time::TIMESTAMPTZ AS end_time, 'working' AS clock),
    runs AS NOT MATERIALIZED (FROM query_table(CASE WHEN log IS NULL THEN 'runs' ELSE {{log_path}} || '.runs' END)),
    arguments AS (SELECT {{names_database}} AS names_database),
    infixdb_working_time AS (
        FROM query_table(CASE WHEN log IS NULL THEN '' ELSE {{log_path}} || '.' END || 'infixdb_working_time')
        WHERE EXISTS ({{include macros/own_log}})
    )
    SELECT clock_seconds FROM ({{include timing/clocked}})
)
