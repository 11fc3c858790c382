-- The rows of `broken`, from worded.sql, with what each costs a score. One slip, such as a missing
-- or a moved activity, breaks many rules that imply each other. So each broken rule is blamed on the
-- more suspect of its activities, and of the rules with one culprit only the strongest has weight.
--
-- Also reads `model_activities`.
WITH
involved AS (
    SELECT order_id, is_open, relation, target, activity COLLATE C AS activity
    FROM (SELECT order_id, is_open, relation, target, unnest([source, target]) AS activity FROM broken)
),
suspects AS (
    SELECT
        order_id,
        is_open,
        activity,
        -- Most suspect is an activity whose count is wrong, then one in many broken rules.
        row_number() OVER (
            ORDER BY
                bool_or(target IS NULL) ASC, count(*) ASC, representative ASC NULLS LAST, activity ASC,
                order_id ASC, is_open ASC
        ) AS suspicion,
        -- A class whose members all come too often, or where they must not, has slipped once.
        CASE
            WHEN bool_or(relation IN ('min_count', 'max_count', 'not_coexistence'))
                AND NOT bool_or(relation = 'equivalence') THEN representative
            ELSE activity
        END AS culprit
    FROM involved
    LEFT JOIN model_activities USING (activity)
    WHERE activity NOT IN ('[start]', '[end]')
    GROUP BY order_id, is_open, activity, representative
),
blamed AS (
    SELECT
        broken.*,
        -- As bytes, to which no collation applies.
        encode(CASE WHEN coalesce(a.suspicion, 0) < b.suspicion THEN b.culprit ELSE a.culprit END) AS culprit
    FROM broken
    LEFT JOIN suspects AS a ON a.order_id = broken.order_id AND a.is_open = broken.is_open AND a.activity = source
    LEFT JOIN suspects AS b ON b.order_id = broken.order_id AND b.is_open = broken.is_open AND b.activity = target
)
SELECT
    order_id, is_open, relation, source, target, "position",
    CASE
        WHEN (order_id, is_open, culprit) IS DISTINCT FROM lag((order_id, is_open, culprit)) OVER strongest_first
            THEN confidence
        ELSE 0
    END AS weight,
    rule,
    rule || ', but here ' || breach || '.' AS explanation
FROM blamed
-- One sort is much cheaper than a partition for each culprit.
WINDOW strongest_first AS (
    ORDER BY
        order_id ASC, is_open ASC, culprit ASC NULLS LAST, confidence DESC, strength ASC,
        source COLLATE C ASC, target COLLATE C ASC NULLS LAST
)
