-- Each rule that the stored check found broken, and in how many cases.
--
-- Reads `order_violations`, and the inputs of order_groups.sql.
SELECT rule, relation, source, target, sum(case_count)::BIGINT AS cases
FROM (SELECT DISTINCT rule, relation, source, target, order_id, is_open FROM order_violations)
JOIN ({{include variants/order_groups}}) USING (order_id, is_open)
GROUP BY ALL
