-- One row per activity of an order.
SELECT
    order_id,
    activity_id,
    any_value(case_count) AS case_count,
    count(*)::INTEGER AS occurrences,
    min(end_rank) AS first_end,
    max(start_rank) AS last_start,
    min("position") AS first_position,
    max("position") AS last_position
FROM instances
GROUP BY order_id, activity_id
