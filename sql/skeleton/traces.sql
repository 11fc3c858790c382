-- The log's traces, split and extended by [start] and [end], as stages that end in what discovery
-- and checking count: `alphabet`, `instances` and `presence`.
--
-- Reads `order_instances`, one row of `options`, and `spellings` and `kept_orders` of options.sql.

-- The instances of the kept orders under their names in the skeleton, between [start] and [end].
split_instances AS (
    -- Round n has the first n splitters applied.
    WITH RECURSIVE rounds AS (
        SELECT 0 AS round, order_id, "position", start_rank, end_rank, original, spellings.activity
        FROM order_instances
        JOIN spellings ON original = order_instances.activity
        /* with required, forbidden, closed_only */ WHERE order_id IN (SELECT order_id FROM kept_orders) /* end */
        /* with split */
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
        /* end */
    )
    SELECT
        order_id, "position", start_rank, end_rank, activity,
        /* with boundary */ list_contains(options.boundary, activity) OR list_contains(options.boundary, original) OR /* end */
            false AS is_boundary
    FROM rounds /* with split, boundary */ JOIN options ON round = len(options.split) /* end */
    UNION ALL
    SELECT order_id, NULL, rank, rank, activity, false
    FROM kept_orders, (VALUES ('[start]', 0), ('[end]', 2000000000)) AS artificial (activity, rank)
),
-- Pairs are counted by number, which is cheaper than by name. There are up to three rules for
-- every pair, hence the limit, in which [start] and [end] do not count. It also keeps a
-- `pair`, which is source * 2048 + target, unique.
alphabet AS (
    SELECT
        activity,
        CASE
            WHEN count(*) OVER () - 2 <= 2000
                THEN row_number() OVER (ORDER BY activity ASC)::INTEGER
            ELSE error(format(
                'LimitError: A log skeleton takes at most 2,000 activities, and these cases have '
                    || '{:,}. Filter the cases, or load the log with a coarser --activity.',
                count(*) OVER () - 2
            ))
        END AS activity_id
    FROM (SELECT DISTINCT activity FROM split_instances)
),
-- The split instances, with their activities as numbers.
instances AS (
    SELECT order_id, case_count, "position", start_rank, end_rank, activity_id, is_boundary
    FROM split_instances
    JOIN alphabet USING (activity)
    JOIN kept_orders USING (order_id)
),
-- One row per activity of an order.
presence AS (
    SELECT
        order_id,
        activity_id,
        any_value(case_count) AS case_count,
        count(*)::INTEGER AS occurrences,
        min(start_rank) AS first_start,
        min(end_rank) AS first_end,
        max(start_rank) AS last_start,
        max(end_rank) AS last_end,
        min("position") AS first_position,
        max("position") AS last_position
    FROM instances
    GROUP BY order_id, activity_id
)
