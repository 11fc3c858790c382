-- The positions in each case of one row of `patterns`, in a lateral join as own_leaves.sql describes it.
--
-- Reads `orders`, `order_instances`, `cases` and `activity_instances`.
WITH
instances AS (
    SELECT
        cases.case_id, occurrence, part_number, patterns.gap_count AS gaps, instance_id, instance.pauses,
        epoch_us(instance.start_time) AS started,
        epoch_us(instance.end_time) AS ended,
        coalesce(instance.pauses IS NOT NULL OR is_in_block AND ended > started, false) AS is_listed
    FROM ({{include mining/own_leaves}})
    JOIN orders USING (variant_id)
    JOIN order_instances USING (order_id, node_id)
    JOIN (SELECT case_id COLLATE C AS case_id, order_id FROM cases) AS cases USING (order_id)
    JOIN activity_instances AS instance USING (case_id, "position")
),
-- The time of most instances just adds up. Only those that may overlap or were suspended are listed.
listed AS (
    SELECT
        case_id,
        occurrence,
        list_sort(list(instance_id), 'ASC') AS instance_ids,
        min(started) AS started,
        max(ended) AS ended,
        sum((ended - started) * (NOT is_listed)::INTEGER)::BIGINT AS plain,
        list(started) FILTER (is_listed) AS starts,
        list(ended) FILTER (is_listed) AS ends,
        [epoch_us(it) FOR it IN flatten(list(pauses) FILTER (pauses IS NOT NULL))] AS pauses,
        list({'part': part_number, 'started': started, 'ended': ended}) FILTER (gaps > 0) AS by_part,
        min(gaps) AS gaps
    FROM instances
    GROUP BY case_id, occurrence
),
-- Work stops at each end and suspension, and begins at each start and resumption.
stretches AS (
    SELECT
        *,
        list_sort(CASE WHEN pauses IS NULL THEN starts ELSE starts || pauses[2:-1:2] END, 'ASC') AS begins,
        list_sort(CASE WHEN pauses IS NULL THEN ends ELSE ends || pauses[1:-1:2] END, 'ASC') AS stops
    FROM listed
),
totals AS (
    -- Work goes on from the n-th begin to the n-th stop. From the next begin on, it counts for that one.
    SELECT *, plain + coalesce(list_sum([least(it, begins[n + 1]) - begins[n] FOR it, n IN stops]), 0)::BIGINT AS busy
    FROM stretches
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
        FOR gap IN range(1, gaps + 1)
    ] AS gap_seconds
FROM totals
