SELECT DISTINCT activity FROM order_instances
