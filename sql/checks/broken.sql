-- What the last check found broken: by all closed or all open cases of an order, or by one case.
--
-- Reads `order_violations`, `case_findings` and `checked_rules`.
SELECT order_id, is_open, NULL::VARCHAR AS case_id, relation, source, target, "position", weight, rule, explanation
FROM order_violations
UNION ALL
SELECT NULL, NULL, case_id, relation, source, target, "position", 1, rule, explanation
FROM case_findings JOIN checked_rules USING (rule_id)
WHERE state = 'broken'
