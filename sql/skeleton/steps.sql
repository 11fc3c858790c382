-- The common table expressions that lead from `options`, `orders` and `order_instances` to what
-- discovery and checking count.
kept_orders AS ({{include skeleton/kept_orders}}),
split_instances AS ({{include skeleton/split_instances}}),
alphabet AS ({{include skeleton/alphabet}}),
instances AS ({{include skeleton/instances}}),
presence AS ({{include skeleton/presence}}),
sightings AS ({{include skeleton/sightings}})
