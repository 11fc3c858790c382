-- The activity instances of one case, each with its leaf in the case's variant.
SELECT
    instance.activity,
    instance.start_time,
    instance.end_time,
    instance.start_rank,
    instance.end_rank,
    order_instances.node_id
FROM activity_instances AS instance
JOIN (SELECT case_id, order_id FROM cases) USING (case_id)
JOIN order_instances USING (order_id, "position")
WHERE case_id = $case_id
ORDER BY "position"
