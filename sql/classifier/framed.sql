-- The instances of the orders in `chosen` ("case", order_id, length), each between a start and an
-- end that have no activity.
SELECT "case", "position", activity, start_rank, end_rank
FROM chosen
JOIN order_instances USING (order_id)
UNION ALL
-- No rank is higher than the number of instances.
SELECT "case", edge, NULL, edge, edge
FROM (SELECT "case", unnest([0, length - 1]) AS edge FROM chosen)
ORDER BY "case", "position"
