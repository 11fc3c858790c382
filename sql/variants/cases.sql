-- Brings `cases` in line with the orders and variants, which are numbered by their counts, and with
-- the `source_cases`. Reads `case_summaries`, `stored_orders` and `distinct_orders` too.
UPDATE cases SET order_id = moved.order_id, variant_id = moved.variant_id
FROM (
    SELECT stored.order_id AS earlier_id, orders.*
    FROM stored_orders AS stored
    JOIN distinct_orders USING (fingerprint)
    JOIN orders ON orders.order_id = distinct_orders.order_id
    WHERE (stored.order_id, stored.variant_id) IS DISTINCT FROM (orders.order_id, orders.variant_id)
) AS moved
WHERE moved.earlier_id = cases.order_id;

CREATE TEMP VIEW derived_cases AS
SELECT
    case_id, variant_id, order_id, start_time, end_time,
    (epoch_us(end_time) - epoch_us(start_time)) / 1e6 AS duration_seconds,
    coalesce(instance_count, 0) AS instance_count
FROM (SELECT case_id FROM source_cases)
LEFT JOIN case_summaries USING (case_id)
JOIN distinct_orders ON distinct_orders.fingerprint = coalesce(case_summaries.fingerprint, 0)
JOIN orders USING (order_id);

UPDATE cases SET
    variant_id = derived.variant_id,
    order_id = derived.order_id,
    start_time = derived.start_time,
    end_time = derived.end_time,
    duration_seconds = derived.duration_seconds,
    instance_count = derived.instance_count
FROM derived_cases AS derived
WHERE derived.case_id = cases.case_id;

INSERT INTO cases BY NAME
SELECT * EXCLUDE ("#place")
FROM (SELECT row_number() OVER () AS "#place", * FROM source_cases)
ANTI JOIN cases USING (case_id)
JOIN derived_cases USING (case_id)
ORDER BY "#place";
