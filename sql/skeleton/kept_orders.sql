-- The orders that hold every required activity and no forbidden one (Verbeek, 3.2), each with the
-- number of its cases that count.
--
-- Reads `orders`, `order_instances`, `cases`, `open_case_ids` and `options`.
WITH
left_out AS (
    SELECT order_id, count(*) AS open_count
    FROM cases
    WHERE case_id COLLATE C IN (SELECT case_id FROM open_case_ids, options WHERE options.closed_only)
    GROUP BY order_id
),
held AS (
    SELECT order_id, list(DISTINCT activity) AS activities
    FROM order_instances
    WHERE activity IN (SELECT unnest(options.required || options.forbidden) FROM options)
    GROUP BY order_id
)
SELECT order_id, case_count - coalesce(open_count, 0) AS case_count
FROM orders LEFT JOIN left_out USING (order_id) LEFT JOIN held USING (order_id) CROSS JOIN options
WHERE case_count > coalesce(open_count, 0)
  AND list_has_all(coalesce(activities, []), options.required)
  AND NOT list_has_any(coalesce(activities, []), options.forbidden)
