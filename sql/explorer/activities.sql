SELECT DISTINCT activity FROM order_instances ORDER BY activity
