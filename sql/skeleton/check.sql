-- Fills `order_violations` with what the open and the closed cases of each order break,
-- `order_obligations` with what the open ones may yet meet, and `order_conformance` with the verdicts.
--
-- Reads the inputs of unmet.sql, and the forms of sentences in `wording`.

{{include skeleton/unmet}}

CREATE OR REPLACE TEMP MACRO in_words(form, source, target, boundaries, bound) AS
    format(form, source, coalesce(target, ''), boundaries, coalesce(times(bound), ''));

INSERT INTO order_obligations BY NAME
SELECT order_id, unmet.relation, source, target, in_words(rule_form, source, target, $boundaries, bound) AS rule
FROM unmet
JOIN wording ON wording.relation = unmet.relation AND is_exact = (confidence = 1)
WHERE is_obligation;

INSERT INTO order_violations BY NAME
WITH
broken AS NOT MATERIALIZED (FROM unmet WHERE NOT is_obligation),
-- One slip, such as a missing or a moved activity, breaks many rules that imply each other. So each
-- broken rule is blamed on the more suspect of its activities, and of the rules with one culprit
-- only the strongest has weight.
suspects AS (
    SELECT
        order_id,
        is_open,
        activity,
        -- Most suspect is an activity whose count is wrong, then one in many broken rules.
        row_number() OVER (
            ORDER BY bool_or(target IS NULL), count(*), representative, activity, order_id, is_open
        ) AS suspicion,
        -- A class whose members all come too often, or where they must not, has slipped once.
        CASE
            WHEN bool_or(relation IN ('min_count', 'max_count', 'not_coexistence'))
                AND NOT bool_or(relation = 'equivalence') THEN representative
            ELSE activity
        END AS culprit
    FROM (SELECT order_id, is_open, relation, target, unnest([source, target]) AS activity FROM broken)
    LEFT JOIN model_activities USING (activity)
    WHERE activity NOT IN ('[start]', '[end]')
    GROUP BY order_id, is_open, activity, representative
),
blamed AS (
    SELECT
        broken.*,
        CASE WHEN coalesce(a.suspicion, 0) < b.suspicion THEN b.culprit ELSE a.culprit END
            AS culprit
    FROM broken
    LEFT JOIN suspects AS a ON a.order_id = broken.order_id AND a.is_open = broken.is_open AND a.activity = source
    LEFT JOIN suspects AS b ON b.order_id = broken.order_id AND b.is_open = broken.is_open AND b.activity = target
),
weighed AS (
    SELECT
        *,
        CASE
            WHEN (order_id, is_open, culprit) IS DISTINCT FROM lag((order_id, is_open, culprit)) OVER strongest_first
                THEN confidence
            ELSE 0
        END AS weight
    FROM blamed
    -- One sort is much cheaper than a partition for each culprit.
    WINDOW strongest_first AS (
        ORDER BY
            order_id, is_open, culprit, confidence DESC, list_position($by_strength, relation),
            source, target
    )
)
SELECT
    order_id, is_open, weighed.relation, source, target, "position", weight,
    in_words(rule_form, source, target, $boundaries, bound) AS rule,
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
    SELECT order_id, is_open, sum(weight::DECIMAL(18, 15)) AS penalty FROM order_violations GROUP BY ALL
)
SELECT
    order_id,
    is_open,
    CASE WHEN is_kept THEN penalty IS NULL END AS fits,
    CASE WHEN is_kept THEN 1 / (1 + coalesce(penalty, 0)) END AS score
FROM order_groups
LEFT JOIN (SELECT order_id, true AS is_kept FROM kept_orders) USING (order_id)
LEFT JOIN penalties USING (order_id, is_open);
