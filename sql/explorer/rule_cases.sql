-- The cases that hold $source, and that keep or break the rule of $relation towards $target.
--
-- Reads `cases` and `order_instances`.
WITH
set_rules AS (
    SELECT
        1 AS rule_id, $relation AS relation, NULL::INTEGER AS bound,
        [$source] AS sources, [$target] AS targets, NULL::VARCHAR[] AS boundary
),
traces AS NOT MATERIALIZED (FROM order_instances),
barriers AS NOT MATERIALIZED (FROM order_instances)
SELECT case_id
FROM cases
SEMI JOIN (FROM order_instances WHERE activity = $source) USING (order_id)
WHERE $is_broken = (order_id IN (SELECT order_id FROM ({{include skeleton/set_breaches}})))
