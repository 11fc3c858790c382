-- Some stored cases as a reader would leave them: the id and the attributes.
CREATE TEMP TABLE source_cases AS
SELECT * EXCLUDE ("#place", variant_id, order_id, start_time, end_time, duration_seconds, instance_count)
FROM (SELECT row_number() OVER () AS "#place", * FROM {{cases}})
SEMI JOIN {{chosen}} USING (case_id)
ORDER BY "#place"
