-- Per case and ordered pair of its activities: how many pairs of instances have each relation, and
-- the microseconds between them. Pairs are never formed: each instance looks up running totals.
WITH
-- How many instances of an activity have ended by a rank, and the sum of their end times.
ended AS (
    SELECT
        case_id,
        activity AS source,
        end_rank,
        sum(count(*)) OVER so_far AS instances,
        sum(sum(epoch_us(end_time))) OVER so_far AS end_times
    FROM activity_instances
    GROUP BY case_id, activity, end_rank
    WINDOW so_far AS (PARTITION BY case_id, activity ORDER BY end_rank)
),
-- What ends before the latest start among an instance's predecessors does not precede it directly.
latest_starts AS (
    SELECT
        case_id,
        end_rank,
        max(max(start_rank)) OVER (PARTITION BY case_id ORDER BY end_rank) AS latest_start
    FROM activity_instances
    GROUP BY case_id, end_rank
),
targets AS (
    SELECT
        instance.case_id,
        activity AS target,
        start_rank,
        epoch_us(start_time) AS started,
        coalesce(latest_start, 0) AS latest_start
    FROM activity_instances AS instance
    ASOF LEFT JOIN latest_starts AS earlier
        ON instance.case_id = earlier.case_id AND start_rank > earlier.end_rank
),
sources AS (
    SELECT case_id, activity AS source, count(*) AS sources FROM activity_instances GROUP BY ALL
),
lookups AS (FROM targets JOIN sources USING (case_id)),
ordered AS (
    SELECT
        lookups.case_id,
        lookups.source,
        target,
        sum(sources - (lookups.source = target)::INTEGER) AS all_pairs,
        coalesce(sum(before.instances), 0) AS eventual,
        sum(before.instances * started - before.end_times) AS eventual_waiting,
        coalesce(sum(long_before.instances), 0) AS indirect,
        coalesce(sum(long_before.instances * started - long_before.end_times), 0) AS indirect_waiting
    FROM lookups
    ASOF LEFT JOIN ended AS before
        ON lookups.case_id = before.case_id
        AND lookups.source = before.source
        AND start_rank > before.end_rank
    ASOF LEFT JOIN ended AS long_before
        ON lookups.case_id = long_before.case_id
        AND lookups.source = long_before.source
        AND latest_start > long_before.end_rank
    GROUP BY lookups.case_id, lookups.source, target
)
SELECT 'eventually_follows' AS relation, source, target, eventual AS pairs, eventual_waiting AS waiting
FROM ordered
UNION ALL
SELECT 'directly_follows', source, target, eventual - indirect, eventual_waiting - indirect_waiting
FROM ordered
UNION ALL
SELECT 'concurrent', forth.source, forth.target, forth.all_pairs - forth.eventual - back.eventual, NULL
FROM ordered AS forth
JOIN ordered AS back
    ON forth.case_id = back.case_id AND forth.source = back.target AND forth.target = back.source
