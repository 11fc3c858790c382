SELECT fingerprint::VARCHAR AS fingerprint, orders.* FROM distinct_orders JOIN orders USING (order_id)
