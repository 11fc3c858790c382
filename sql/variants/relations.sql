-- Per order and ordered pair of its activities: how many pairs of its instances have each relation.
-- Pairs are never formed: each instance looks up running totals.
--
-- Reads `order_instances`.
WITH
instances AS (
    SELECT order_id, activity COLLATE "binary" AS activity, start_rank, end_rank FROM order_instances
),
-- For each rank: how many instances of an activity ended before it.
ended AS (
    SELECT order_id, source, instances, unnest(range(end_rank + 1, next_end + 1)) AS rank
    FROM (
        SELECT
            order_id,
            activity AS source,
            end_rank,
            count(*) OVER so_far AS instances,
            lead(end_rank, 1, last_rank) OVER so_far AS next_end
        FROM instances
        JOIN (SELECT order_id, max(start_rank) AS last_rank FROM instances GROUP BY order_id) USING (order_id)
        WINDOW so_far AS (PARTITION BY order_id, activity ORDER BY end_rank ASC ROWS UNBOUNDED PRECEDING)
    )
),
-- What ends before the latest start among an instance's predecessors does not precede it directly.
latest_starts AS (
    SELECT
        order_id,
        end_rank + 1 AS start_rank,
        max(max(instances.start_rank)) OVER (PARTITION BY order_id ORDER BY end_rank ASC) AS latest_start
    FROM instances
    GROUP BY order_id, end_rank
),
lookups AS (
    SELECT
        order_id,
        activity AS target,
        unnest([start_rank, latest_start]) AS rank,
        unnest([1, 0]) AS is_eventual
    FROM instances JOIN latest_starts USING (order_id, start_rank)
),
ordered AS (
    SELECT
        order_id,
        source,
        target,
        sum(instances * is_eventual)::BIGINT AS eventual,
        sum(instances * (2 * is_eventual - 1))::BIGINT AS direct
    FROM ended JOIN lookups USING (order_id, rank)
    GROUP BY order_id, source, target
),
totals AS (SELECT order_id, activity, count(*) AS instances FROM instances GROUP BY order_id, activity)
SELECT
    order_id,
    source,
    target,
    unnest(['eventually_follows', 'directly_follows']) AS relation,
    unnest([eventual, direct]) AS pairs
FROM ordered
UNION ALL
SELECT
    one.order_id,
    one.activity,
    other.activity,
    'concurrent',
    one.instances * (other.instances - (one.activity = other.activity)::INTEGER)
        - coalesce(forth.eventual, 0) - coalesce(back.eventual, 0)
FROM totals AS one
JOIN totals AS other ON one.order_id = other.order_id
LEFT JOIN ordered AS forth
    ON forth.order_id = one.order_id AND forth.source = one.activity AND forth.target = other.activity
LEFT JOIN ordered AS back
    ON back.order_id = one.order_id AND back.source = other.activity AND back.target = one.activity
