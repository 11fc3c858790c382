-- Brings `cases` in line with the new orders and variants, which are numbered by their counts, and
-- with the `summed_cases` that changed. Reads `stored_orders` and `distinct_orders`.
UPDATE cases SET order_id = moved.order_id, variant_id = moved.variant_id
FROM (
    SELECT stored.order_id AS earlier_id, orders.*
    FROM stored_orders AS stored
    JOIN distinct_orders USING (fingerprint)
    JOIN orders ON orders.order_id = distinct_orders.order_id
    WHERE (stored.order_id, stored.variant_id) IS DISTINCT FROM (orders.order_id, orders.variant_id)
) AS moved
WHERE moved.earlier_id = cases.order_id;

UPDATE cases SET
    variant_id = derived.variant_id,
    order_id = derived.order_id,
    start_time = derived.start_time,
    end_time = derived.end_time,
    duration_seconds = derived.duration_seconds,
    instance_count = derived.instance_count
FROM ({{include variants/derived_cases}}) AS derived
WHERE derived.case_id = cases.case_id;
