-- The instances of each order, in the order of their starts.
--
-- Reads `order_instances`.
SELECT order_id, activity, start_rank, end_rank FROM order_instances ORDER BY order_id, "position"
