-- The columns of `cases` that do not come from the source. Reads `summed_cases`, `distinct_orders`
-- and `orders`.
SELECT
    case_id,
    case_key,
    variant_id,
    order_id,
    start_time,
    end_time,
    (epoch_us(end_time) - epoch_us(start_time)) / 1e6 AS duration_seconds,
    instance_count
FROM summed_cases
JOIN distinct_orders USING (fingerprint)
JOIN orders USING (order_id)
