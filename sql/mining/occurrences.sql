-- The positions in each case of one row of `patterns`, for a lateral join.
--
-- Reads `orders`, `order_instances`, `cases` and `activity_instances`.
WITH
placed AS (
    SELECT variant_id, occurrence, unnest(list_reverse(node_ids)) AS node_id, unnest(later_parts) AS later_part, later_parts[1] AS last_part
    FROM ({{include mining/variant_occurrences}})
),
-- An instance that was suspended ran in several stretches.
stretches AS (
    SELECT
        cases.case_id,
        placed.occurrence,
        instance.instance_id,
        coalesce(later_part, 1) AS part,
        coalesce(last_part, 1) AS last_part,
        unnest(range(coalesce(len(instance.pauses), 0) // 2 + 1)) AS stretch,
        instance.start_time,
        instance.end_time,
        instance.pauses
    FROM placed
    JOIN orders USING (variant_id)
    JOIN order_instances USING (order_id, node_id)
    JOIN (SELECT case_id COLLATE C AS case_id, order_id FROM cases) AS cases USING (order_id)
    JOIN activity_instances AS instance USING (case_id, "position")
),
instances AS (
    SELECT
        case_id, occurrence, instance_id, stretch, part, last_part,
        epoch_us(coalesce(pauses[2 * stretch], start_time)) AS started,
        epoch_us(coalesce(pauses[2 * stretch + 1], end_time)) AS ended,
        max(ended) OVER (
            PARTITION BY case_id, occurrence
            ORDER BY started ASC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) AS busy_until
    FROM stretches
),
totals AS (
    SELECT
        case_id,
        occurrence,
        min(started) AS started,
        max(ended) AS ended,
        sum(greatest(ended, busy_until) - greatest(started, busy_until))::BIGINT AS busy,
        list_sort(list(instance_id) FILTER (stretch = 0), 'ASC') AS instance_ids,
        max(last_part) AS last_part,
        list({'part': part, 'started': started, 'ended': ended}) FILTER (last_part > 1) AS by_part
    FROM instances
    GROUP BY case_id, occurrence
)
SELECT
    -- Without the collation, which would refuse a join to a column that has another.
    decode(encode(case_id)) AS case_id,
    occurrence,
    make_timestamptz(started) AS start_time,
    make_timestamptz(ended) AS end_time,
    (ended - started) / 1e6 AS duration_seconds,
    busy / 1e6 AS working_seconds,
    (ended - started - busy) / 1e6 AS waiting_seconds,
    instance_ids,
    [
        (
            list_min([it.started FOR it IN by_part IF it.part = gap + 1])
            - list_max([it.ended FOR it IN by_part IF it.part = gap])
        ) / 1e6
        FOR gap IN range(1, last_part)
    ] AS gap_seconds
FROM totals
