-- The distinct orders of a user's table or view, as stages named after the tables of a log:
-- `orders`, `order_instances` and `open_case_ids`. `case_orders` has the order of each case.
--
-- Reads the inputs of source_instances.sql.

{{include macros/source_instances}},
ranked_instances AS MATERIALIZED (
    WITH instances AS NOT MATERIALIZED (FROM source_instances)
    FROM ({{include macros/source_ranks}})
),
fingerprints AS MATERIALIZED (SELECT case_key, fingerprint FROM ({{include variants/fingerprints}})),
-- The first case of an order stands for all.
orders AS MATERIALIZED (
    SELECT fingerprint, min(case_key)::INTEGER AS order_id, count(*) AS case_count
    FROM fingerprints
    GROUP BY fingerprint
),
case_orders AS (
    SELECT case_key, case_id, order_id
    FROM source_cases JOIN fingerprints USING (case_key) JOIN orders USING (fingerprint)
),
order_instances AS MATERIALIZED (
    SELECT order_id, "position", named.activity, start_rank, end_rank
    FROM ranked_instances
    JOIN orders ON order_id = case_key
    JOIN source_activities AS named ON activity_code = ranked_instances.activity
),
open_case_ids AS (SELECT NULL::VARCHAR AS case_id WHERE false)
