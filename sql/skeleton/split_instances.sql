-- The instances of the kept orders under their names in the skeleton, between [start] and [end].
WITH RECURSIVE
spellings AS ({{include skeleton/spellings}}),
-- Round n has the first n splitters applied.
rounds AS (
    SELECT 0 AS round, order_id, "position", start_rank, end_rank, original, spellings.activity
    FROM order_instances
    JOIN spellings ON original = order_instances.activity
    WHERE order_id IN (SELECT order_id FROM kept_orders)
    UNION ALL
    SELECT
        round + 1, order_id, "position", start_rank, end_rank, original,
        CASE
            WHEN activity <> options.split[round + 1][1] THEN activity
            WHEN start_rank > min(end_rank) FILTER (activity = options.split[round + 1][2])
                OVER (PARTITION BY order_id) THEN activity || '.1'
            ELSE activity || '.0'
        END
    FROM rounds, options
    WHERE round < len(options.split)
)
SELECT
    order_id, "position", start_rank, end_rank, activity,
    list_contains(options.boundary, activity)
        OR list_contains(options.boundary, original) AS is_boundary
FROM rounds, options
WHERE round = len(options.split)
UNION ALL
SELECT order_id, NULL, rank, rank, activity, false
FROM kept_orders, (VALUES ('[start]', 0), ('[end]', 2000000000)) AS artificial (activity, rank)
