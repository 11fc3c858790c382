-- The log's traces, split and extended by [start] and [end], as stages that end in what discovery
-- and checking count: `alphabet`, `presence` and `sightings`.
--
-- Reads `order_instances`, one row of `options`, and `spellings` and `kept_orders` of options.sql.

-- The instances of the kept orders under their names in the skeleton, between [start] and [end].
split_instances AS (
    -- Round n has the first n splitters applied.
    WITH RECURSIVE rounds AS (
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
),
-- Pairs are counted by number, which is cheaper than by name. There are up to three rules for
-- every pair, hence the limit, in which [start] and [end] do not count.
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
        min(end_rank) AS first_end,
        max(start_rank) AS last_start,
        min("position") AS first_position,
        max("position") AS last_position
    FROM instances
    GROUP BY order_id, activity_id
),
unbounded AS (
    FROM instances WHERE (SELECT len(options.boundary) = 0 FROM options)
),
-- An instance sees as far as the nearest boundary instance on either side reaches.
bounded AS (
    SELECT
        *,
        coalesce(min(end_rank) FILTER (is_boundary) OVER later, 2000000001) AS horizon_after,
        coalesce(max(start_rank) FILTER (is_boundary) OVER earlier, -1) AS horizon_before
    FROM instances
    WHERE (SELECT len(options.boundary) > 0 FROM options)
    WINDOW
        later AS (
            PARTITION BY order_id ORDER BY start_rank ASC
            RANGE BETWEEN end_rank - start_rank + 1 FOLLOWING AND UNBOUNDED FOLLOWING
        ),
        earlier AS (
            PARTITION BY order_id ORDER BY end_rank ASC
            RANGE BETWEEN UNBOUNDED PRECEDING AND end_rank - start_rank + 1 PRECEDING
        )
),
-- For each instance and each activity of its order: does that activity come after it, and before
-- it? There are two ways to tell, and `options` leaves one of them without input.
sightings AS (
    SELECT
        order_id, a.case_count, "position", end_rank, a.activity_id AS source_id, b.activity_id AS target_id,
        end_rank < b.last_start AS is_followed,
        start_rank > b.first_end AS is_preceded
    FROM unbounded AS a
    JOIN presence AS b USING (order_id)
    UNION ALL
    SELECT
        order_id, a.case_count, "position", end_rank, a.activity_id, b.activity_id,
        count(*) FILTER (a.activity_id = b.activity_id) OVER (
            PARTITION BY order_id, b.activity_id ORDER BY start_rank ASC
            RANGE BETWEEN end_rank - start_rank + 1 FOLLOWING
                AND horizon_after - start_rank FOLLOWING
        ) > 0,
        count(*) FILTER (a.activity_id = b.activity_id) OVER (
            PARTITION BY order_id, b.activity_id ORDER BY end_rank ASC
            RANGE BETWEEN end_rank - horizon_before PRECEDING
                AND end_rank - start_rank + 1 PRECEDING
        ) > 0
    FROM bounded AS a
    JOIN presence AS b USING (order_id)
)
