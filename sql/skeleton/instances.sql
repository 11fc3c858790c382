-- The split instances, with their activities as numbers.
SELECT order_id, case_count, "position", start_rank, end_rank, activity_id, is_boundary
FROM split_instances
JOIN alphabet USING (activity)
JOIN kept_orders USING (order_id)
