-- Fills `order_violations` with what each order breaks, and `order_conformance` with its verdict.
--
-- Reads `orders` and `order_instances`, the skeleton in `model_activities` and `model_rules`, and
-- the forms of sentences in `wording`.

CREATE OR REPLACE TEMP MACRO times(n) AS CASE n WHEN 1 THEN 'once' WHEN 2 THEN 'twice' ELSE n || ' times' END;

-- Most of a check is one join on these four, and one small number can index an array. The
-- alphabet's limit keeps it unique.
CREATE OR REPLACE TEMP MACRO sighting_key(source_id, target_id, is_followed, is_preceded) AS
    source_id * 8192 + target_id * 4 + is_followed::INTEGER * 2 + is_preceded::INTEGER;

INSERT INTO order_violations BY NAME
WITH
given AS (SELECT unnest($options)),
{{include skeleton/options}},
options AS (FROM asked),
{{include skeleton/traces}},
broken AS ({{include skeleton/violations}}),
-- One slip, such as a missing or a moved activity, breaks many rules that imply each other. So each
-- broken rule is blamed on the more suspect of its activities, and of the rules with one culprit
-- only the strongest has weight.
suspects AS (
    SELECT
        order_id,
        activity,
        -- Most suspect is an activity whose count is wrong, then one in many broken rules.
        row_number() OVER (
            ORDER BY bool_or(target IS NULL), count(*), representative, activity, order_id
        ) AS suspicion,
        -- A class whose members all come too often, or where they must not, has slipped once.
        CASE
            WHEN bool_or(relation IN ('min_count', 'max_count', 'not_coexistence'))
                AND NOT bool_or(relation = 'equivalence') THEN representative
            ELSE activity
        END AS culprit
    FROM (SELECT order_id, relation, target, unnest([source, target]) AS activity FROM broken)
    LEFT JOIN model_activities USING (activity)
    WHERE activity NOT IN ('[start]', '[end]')
    GROUP BY order_id, activity, representative
),
blamed AS (
    SELECT
        broken.*,
        CASE WHEN coalesce(a.suspicion, 0) < b.suspicion THEN b.culprit ELSE a.culprit END
            AS culprit
    FROM broken
    LEFT JOIN suspects AS a ON a.order_id = broken.order_id AND a.activity = source
    LEFT JOIN suspects AS b ON b.order_id = broken.order_id AND b.activity = target
),
weighed AS (
    SELECT
        *,
        CASE
            WHEN (order_id, culprit) IS DISTINCT FROM lag((order_id, culprit)) OVER strongest_first
                THEN confidence
            ELSE 0
        END AS weight
    FROM blamed
    -- One sort is much cheaper than a partition for each culprit.
    WINDOW strongest_first AS (
        ORDER BY
            order_id, culprit, confidence DESC, list_position($by_strength, relation),
            source, target
    )
)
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
given AS (SELECT unnest($options)),
{{include skeleton/options}},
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
