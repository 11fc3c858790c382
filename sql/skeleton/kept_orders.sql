-- The orders that hold every required activity and no forbidden one.
WITH named AS (
    SELECT order_id, list(DISTINCT activity) AS activities
    FROM order_instances, options
    WHERE list_contains(options.required, activity) OR list_contains(options.forbidden, activity)
    GROUP BY order_id
)
SELECT order_id, case_count
FROM orders
LEFT JOIN named USING (order_id)
CROSS JOIN options
WHERE list_has_all(coalesce(activities, []), options.required)
  AND NOT list_has_any(coalesce(activities, []), options.forbidden)
