-- The footprints of the `kept_instances`, which are some of `order_instances`.
WITH order_instances AS (FROM kept_instances)
FROM ({{include analysis/footprints}})
