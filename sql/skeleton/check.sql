-- Apply the skeleton in model_activities and model_rules, and say in `wording` what breaks it.
CREATE TEMP MACRO times(n) AS CASE n WHEN 1 THEN 'once' WHEN 2 THEN 'twice' ELSE n || ' times' END;

-- Most of a check is one join on these four, and one small number can index an array. The
-- alphabet's limit keeps it unique.
CREATE TEMP MACRO sighting_key(source_id, target_id, is_followed, is_preceded) AS
    source_id * 8192 + target_id * 4 + is_followed::INTEGER * 2 + is_preceded::INTEGER;

INSERT INTO order_violations BY NAME
WITH
options AS ({{include skeleton/bound_options}}),
{{include skeleton/steps}},
broken_rules AS ({{include skeleton/broken_rules}}),
broken_counts AS ({{include skeleton/broken_counts}}),
broken AS (
    FROM broken_rules
    UNION ALL BY NAME
    -- An equivalence is listed in both directions, also from an activity that is missing.
    SELECT
        order_id, relation, found.target AS source, found.source AS target, confidence,
        found.target_count AS source_count, found.source_count AS target_count
    FROM broken_rules AS found
    WHERE relation = 'equivalence' AND found.target_count = 0
    UNION ALL BY NAME
    SELECT *, 1 AS confidence FROM broken_counts
),
weighed AS ({{include skeleton/weights}})
SELECT
    order_id, weighed.relation, source, target, "position", weight,
    format(rule_form, source, coalesce(target, ''), $boundaries, coalesce(times(bound), ''))
        AS rule,
    rule || ', but here '
        || format(breach_form, coalesce(times(source_count), ''), coalesce(times(target_count), ''))
        || '.' AS explanation
FROM weighed
JOIN wording ON wording.relation = weighed.relation AND is_exact = (confidence = 1);

INSERT INTO order_conformance BY NAME
WITH
options AS ({{include skeleton/bound_options}}),
kept_orders AS ({{include skeleton/kept_orders}}),
-- Summed as decimals, so that a score does not depend on the order of the rows.
penalties AS (
    SELECT order_id, sum(weight::DECIMAL(18, 15)) AS penalty FROM order_violations GROUP BY order_id
)
SELECT orders.order_id, fits, score
FROM orders
LEFT JOIN (
    SELECT order_id, penalty IS NULL AS fits, 1 / (1 + coalesce(penalty, 0)) AS score
    FROM kept_orders
    LEFT JOIN penalties USING (order_id)
) USING (order_id);
