SELECT * EXCLUDE (order_id, instance_count) FROM cases WHERE case_id = $case_id
