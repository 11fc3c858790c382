-- Cases without instances have the fingerprint 0.
CREATE TEMP VIEW summed_cases AS
SELECT * REPLACE (coalesce(fingerprint, 0) AS fingerprint, coalesce(instance_count, 0) AS instance_count)
FROM numbered_cases LEFT JOIN case_summaries USING (case_key);

CREATE TEMP TABLE order_totals AS
SELECT fingerprint, count(*) AS case_count FROM summed_cases GROUP BY fingerprint;
