-- The cases of `touched_rows` in which rows may repeat each other. Only those are looked at closely.
-- Repeats always agree in the `steady` columns.
CREATE TEMP TABLE colliding_cases AS
WITH
hashed AS NOT MATERIALIZED (
    SELECT case_id, hash(case_id, activity, lifecycle, coalesce(start_timestamp, "timestamp"), {{steady}}) AS bucket
    FROM touched_rows
),
-- A sort spills within any memory limit, and a table of counts does not.
shared_buckets AS MATERIALIZED (
    SELECT bucket FROM (SELECT bucket FROM hashed ORDER BY bucket) QUALIFY bucket = lag(bucket) OVER ()
)
SELECT DISTINCT case_id FROM hashed SEMI JOIN shared_buckets USING (bucket)
