-- Numbers the `distinct_orders` of all cases: of the `source_cases`, by their `case_summaries`, and of
-- the others, as they are stored. Those join the `order_members`. Having no instances is the order 0.
CREATE TEMP TABLE stored_orders AS
WITH
ranked_instances AS (SELECT order_id AS case_key, * FROM order_instances),
unchanged AS (
    SELECT order_id, count(*) AS case_count
    FROM (SELECT case_id, order_id FROM cases) ANTI JOIN source_cases USING (case_id)
    GROUP BY order_id
)
SELECT order_id, variant_id, coalesce(fingerprint, 0) AS fingerprint, unchanged.case_count
FROM unchanged JOIN orders USING (order_id) LEFT JOIN ({{include variants/fingerprints}}) ON case_key = order_id;

INSERT INTO order_members
SELECT fingerprint, "position", activity, start_rank, end_rank
FROM order_instances JOIN (FROM stored_orders ANTI JOIN order_members USING (fingerprint)) USING (order_id);

CREATE TEMP TABLE distinct_orders AS
WITH counts AS (
    SELECT fingerprint, count(*) AS case_count FROM case_summaries GROUP BY fingerprint
    UNION ALL
    SELECT 0::UHUGEINT, (SELECT count(*) FROM source_cases) - (SELECT count(*) FROM case_summaries)
    UNION ALL
    SELECT fingerprint, case_count FROM stored_orders
)
SELECT
    row_number() OVER (ORDER BY sum(case_count) DESC, fingerprint)::INTEGER AS order_id,
    fingerprint,
    sum(case_count)::BIGINT AS case_count
FROM counts
GROUP BY fingerprint
HAVING sum(case_count) > 0;
