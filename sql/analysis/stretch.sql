-- The rows of `order_instances` from the first of $starts to the last of $ends.
WITH eligible AS (SELECT order_id AS case_id, * FROM order_instances)
SELECT order_id, "position", activity, start_rank, end_rank FROM ({{include sublogs/cut}})
