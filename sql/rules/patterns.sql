-- Adds `always` and `never` to `order_states`.
--
-- Reads `own_rules`, `unmet_patterns`, `orders` and `order_conformance`.
INSERT INTO order_states BY NAME
SELECT
    rule_id, order_id, is_open,
    if(is_open AND is_mendable, 'due', 'broken') AS state,
    if(relation = 'always', 'it does not', 'it does') AS detail
FROM unmet_patterns
JOIN own_rules USING (rule_id)
JOIN orders ON coalesce(orders.variant_id, 0) = unmet_patterns.variant_id
JOIN order_conformance USING (order_id);
