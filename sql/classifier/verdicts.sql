-- Stores the verdicts.
--
-- Reads `order_violations`, the `distances` of the orders that it holds, and `order_groups`.
INSERT INTO order_conformance BY NAME
WITH broken AS (
    SELECT order_id, is_open, count(*) AS rule_count FROM order_violations GROUP BY ALL
),
rejected AS (
    -- To mend a broken rule takes an edit, even where the automaton allows the case.
    SELECT order_id, is_open, greatest(coalesce(cost, rule_count), 1) AS distance, worst_cost
    FROM broken JOIN distances USING (order_id, is_open)
)
SELECT
    order_id,
    is_open,
    distance IS NULL AS fits,
    coalesce(1 - distance / greatest(worst_cost, distance), 1) AS score
FROM order_groups
LEFT JOIN rejected USING (order_id, is_open)
