-- The `orderings` that do not meet the user's rule $rule_id, and whether they still could.
--
-- Also reads `set_rules` and `options`.
WITH
traces AS (SELECT *, 0 AS "position" FROM orderings),
barriers AS (FROM orderings),
set_rules AS (FROM set_rules WHERE own_id = $rule_id)
SELECT order_id, is_mendable FROM ({{include rules/unmet}})
