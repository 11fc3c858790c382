-- One slip, such as a missing or a moved activity, breaks many rules that imply each other. So each
-- broken rule is blamed on the more suspect of its activities, and of the rules blamed on one
-- activity only the strongest has weight.
WITH
-- Most suspect is an activity whose count is wrong, and then one that is in many broken rules.
suspects AS (
    SELECT
        order_id,
        activity,
        row_number() OVER (ORDER BY bool_or(target IS NULL), count(*), activity, order_id)
            AS suspicion
    FROM (SELECT order_id, target, unnest([source, target]) AS activity FROM broken)
    WHERE activity NOT IN ('[start]', '[end]')
    GROUP BY order_id, activity
)
SELECT
    broken.*,
    CASE
        WHEN row_number() OVER (
            PARTITION BY broken.order_id, greatest(a.suspicion, b.suspicion)
            ORDER BY confidence DESC, list_position($by_strength, relation), source, target
        ) = 1 THEN confidence
        ELSE 0
    END AS weight
FROM broken
LEFT JOIN suspects AS a ON a.order_id = broken.order_id AND a.activity = source
LEFT JOIN suspects AS b ON b.order_id = broken.order_id AND b.activity = target
