SELECT * EXCLUDE (variant_id, order_id, instance_count)
FROM cases
WHERE variant_id = $variant_id
ORDER BY duration_seconds DESC, case_id
