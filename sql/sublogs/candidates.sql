-- The cases with one of the variants (if a list is given), every required activity, and no
-- forbidden one.
WITH activities AS (
    SELECT order_id, list(DISTINCT activity) AS activities
    FROM order_instances
    WHERE list_contains($required::VARCHAR[] || $forbidden::VARCHAR[], activity)
    GROUP BY order_id
),
fitting AS (
    SELECT order_id
    FROM orders LEFT JOIN activities USING (order_id)
    WHERE list_has_all(coalesce(activities, []), $required::VARCHAR[])
      AND NOT list_has_any(coalesce(activities, []), $forbidden::VARCHAR[])
      AND ($variant_ids::INTEGER[] IS NULL OR variant_id IN (SELECT unnest($variant_ids::INTEGER[])))
)
FROM cases SEMI JOIN fitting USING (order_id)
