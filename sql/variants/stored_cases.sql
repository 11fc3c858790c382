-- Some stored cases as a reader would leave them: the id and the attributes.
CREATE TEMP TABLE source_cases AS
SELECT * EXCLUDE (variant_id, order_id, start_time, end_time, duration_seconds, instance_count)
FROM {{cases}} AS stored
SEMI JOIN {{chosen}} USING (case_id)
ORDER BY stored.rowid
