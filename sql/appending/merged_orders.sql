-- Adds the orders of the stored cases that did not change to `order_totals` and `order_members`,
-- which then stand as they would had all cases been ordered. Reads the changed `source_cases`.
CREATE TEMP TABLE stored_orders AS
WITH
ranked_instances AS (SELECT order_id AS case_key, *, NULL AS start_time, NULL AS end_time FROM order_instances),
changed AS (
    SELECT order_id, count(*) AS cases
    FROM (SELECT case_id, order_id FROM cases) SEMI JOIN source_cases USING (case_id)
    GROUP BY order_id
)
SELECT
    order_id, variant_id, coalesce(fingerprint, 0) AS fingerprint,
    case_count - coalesce(changed.cases, 0) AS case_count
FROM orders
LEFT JOIN ({{include variants/fingerprints}}) ON case_key = order_id
LEFT JOIN changed USING (order_id)
WHERE orders.case_count > coalesce(changed.cases, 0);

CREATE OR REPLACE TEMP TABLE order_members AS
WITH members AS (
    SELECT * REPLACE (activity::VARCHAR AS activity) FROM order_members ANTI JOIN stored_orders USING (fingerprint)
    UNION ALL
    SELECT fingerprint, "position", activity, start_rank, end_rank
    FROM order_instances JOIN stored_orders USING (order_id)
)
FROM members;

CREATE OR REPLACE TEMP TABLE order_totals AS
SELECT fingerprint, sum(case_count)::BIGINT AS case_count
FROM (FROM order_totals UNION ALL SELECT fingerprint, case_count FROM stored_orders)
GROUP BY fingerprint;
