-- The waits. A gap is a stretch of a case in which nothing runs. Its length is shared equally among
-- the pairs of an instance that ends where it begins and one that starts where it ends.
--
-- Reads `activity_instances`. `case_key` tells cases apart under any collation, and `case_id` beside
-- it lets a filter on the case reach each scan.
WITH
instances AS NOT MATERIALIZED (
    SELECT
        instance_id - "position" AS case_key, case_id, activity COLLATE "binary" AS activity,
        epoch_us(start_time) AS started, epoch_us(end_time) AS ended, start_rank, end_rank
    FROM activity_instances
    WHERE start_time IS NOT NULL
),
gaps AS (
    SELECT
        case_key,
        case_id,
        max(ended) OVER (
            PARTITION BY case_key, case_id ORDER BY started ASC
            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) AS gap_start,
        started AS gap_end
    FROM instances
    QUALIFY gap_start < gap_end
),
-- Where order_by has broken a tie, only the last before the gap and the first after it touch it.
pairs AS (
    SELECT
        gaps.*, x.activity AS source, y.activity AS target,
        x.end_rank < y.start_rank AS is_ordered
    FROM gaps
    JOIN instances AS x ON x.case_key = gaps.case_key AND x.case_id = gaps.case_id AND x.ended = gap_start
    JOIN instances AS y ON y.case_key = gaps.case_key AND y.case_id = gaps.case_id AND y.started = gap_end
    WINDOW gap AS (PARTITION BY gaps.case_key, gap_start, gaps.case_id)
    QUALIFY x.end_rank >= max(x.start_rank) OVER gap AND y.start_rank <= min(y.end_rank) OVER gap
)
SELECT
    case_id, source, target, is_ordered,
    make_timestamptz(gap_start) AS start_time,
    make_timestamptz(gap_end) AS end_time,
    (gap_end - gap_start) / 1e6 / count(*) OVER (PARTITION BY case_key, gap_start, case_id) AS seconds
FROM pairs
