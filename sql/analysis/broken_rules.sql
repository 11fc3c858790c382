-- For each of the `chosen_rules`, the `chosen_orders` that break it.
--
-- Also reads `spans`.
WITH
presence AS (
    SELECT *, 0 AS "position", 0 AS first_position, 0 AS last_position FROM spans SEMI JOIN chosen_orders USING (order_id)
),
instances AS (FROM presence),
boundaries AS (SELECT *, 0 AS boundary_id FROM presence WHERE false),
rules AS (SELECT *, NULL::INTEGER AS boundary_id, NULL::INTEGER AS bound FROM chosen_rules)
SELECT rule_id, list(order_id) FROM ({{include skeleton/breaches}}) GROUP BY rule_id
