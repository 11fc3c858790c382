-- One slip, such as a missing or a moved activity, breaks many rules that imply each other. So each
-- broken rule is blamed on the more suspect of its activities, and of the rules with one culprit
-- only the strongest has weight.
WITH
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
)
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
        order_id, culprit, confidence DESC, list_position($by_strength, relation), source, target
)
