-- One row per order and activity that it holds too often, too seldom, or against all experience.
SELECT
    order_id,
    CASE WHEN max_allowed IS NULL THEN 'unknown_activity' ELSE 'max_count' END AS relation,
    activity AS source,
    CASE WHEN max_allowed IS NULL THEN first_position ELSE last_position END AS "position",
    occurrences AS source_count,
    max_allowed AS bound
FROM presence
JOIN alphabet USING (activity_id)
LEFT JOIN model_activities USING (activity)
WHERE occurrences > coalesce(max_allowed, 0)
UNION ALL
SELECT order_id, 'min_count', activity, NULL, coalesce(occurrences, 0), min_allowed
FROM kept_orders
CROSS JOIN (
    SELECT activity, activity_id, min_allowed
    FROM model_activities
    LEFT JOIN alphabet USING (activity)
    WHERE min_allowed > 0
)
LEFT JOIN presence USING (order_id, activity_id)
WHERE coalesce(occurrences, 0) < min_allowed
