-- The moves of the alignment of the case $case_id.
SELECT kind, activity, instance_position
FROM order_moves JOIN ({{include variants/grouped_cases}}) USING (order_id, is_open)
WHERE case_id = $case_id
ORDER BY "position"
