-- Each order, with its number of instances once it has a start and an end.
SELECT order_id, case_count, count("position") + 2 AS length
FROM orders
LEFT JOIN order_instances USING (order_id)
GROUP BY order_id, case_count
ORDER BY order_id
