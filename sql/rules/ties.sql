-- Finds the cases in which the log may not say what came first. Their order does not tell, since a
-- tie and an overlap are both concurrent. Cases with the same order and the same ties are one row of `ties`.
--
-- Reads `traces`, `order_instances`, `scoped_cases` and the inputs of bare_dates.sql. $granularity and
-- $is_strict say how the log was ordered. It $has_vague_times if some stand for a day or another unit in that order.
CREATE OR REPLACE TEMP TABLE case_ties AS
WITH
marked AS (
    SELECT
        case_id, "position",
        start_time IS NOT DISTINCT FROM end_time AS is_instant,
        -- Tied instants can be told by their ranks, and so need no times.
        $has_vague_times AND (has_bare_start OR has_bare_end OR (NOT is_instant AND $granularity::VARCHAR IS NOT NULL)) AS is_vague,
        -- Of any two that are concurrent, this holds for the one that starts first, or for both.
        start_rank < end_rank AS is_concurrent
    FROM ({{include rules/bare_dates}})
    WHERE $may_have_ties AND ($has_vague_times OR is_concurrent AND is_instant)
),
tied AS (
    SELECT case_id, bool_or(is_vague) AS is_vague, list_sort(list("position") FILTER (is_instant)) AS instants
    FROM marked
    WHERE is_concurrent OR is_vague
    GROUP BY case_id
    HAVING bool_or(is_concurrent) AND bool_or(is_instant OR marked.is_vague)
)
SELECT
    case_id, order_id, is_open, is_vague, instants,
    dense_rank() OVER (ORDER BY order_id, is_open, instants, CASE WHEN is_vague THEN case_id END)::INTEGER AS tie_id
FROM tied JOIN (FROM scoped_cases WHERE scope_id = 0) USING (case_id);

CREATE OR REPLACE TEMP TABLE ties AS SELECT DISTINCT ON (tie_id) * FROM case_ties;

-- The earliest and the latest that a start (side 0) or an end (side 1) can be, with eight steps to a
-- moment. A vague time has its whole unit. Instants have two steps, so that they can pass each other,
-- and an interval's start or end has one, on the side that keeps its place in the order.
CREATE OR REPLACE TEMP MACRO leeway(moment, unit, side, is_instant, is_strict) AS CASE
    WHEN unit IS NOT NULL THEN [
        8 * epoch_us(date_trunc(unit, make_timestamp(moment))) - 3,
        8 * epoch_us(date_trunc(unit, make_timestamp(moment)) + ('1 ' || unit)::INTERVAL) - 4
    ]
    WHEN is_instant THEN [8 * moment, 8 * moment + 1]
    WHEN is_strict = (side = 1) THEN [8 * moment + 2, 8 * moment + 2]
    ELSE [8 * moment - 2, 8 * moment - 2]
END;

-- The traces of the ties. x surely precedes y if x.latest_end < y.earliest_start, which is the
-- stored order, and it may if x.earliest_end < y.latest_start.
CREATE OR REPLACE TEMP TABLE tied_instances AS
WITH
timed AS (
    SELECT
        tie_id, "position",
        is_instant IS NOT NULL AS may_be_tied,
        may_be_tied OR start_rank = end_rank AS is_point,
        leeway(start_rank::BIGINT, NULL::VARCHAR, 0, is_point, true) AS starts,
        leeway(if(is_point, start_rank, end_rank)::BIGINT, NULL::VARCHAR, 1, is_point, true) AS ends
    FROM ties JOIN order_instances USING (order_id)
    LEFT JOIN (SELECT tie_id, unnest(instants) AS "position", true AS is_instant FROM ties) USING (tie_id, "position")
    WHERE NOT is_vague
    UNION ALL BY NAME
    SELECT
        tie_id, "position",
        true AS may_be_tied,
        start_time = end_time AND has_bare_start = has_bare_end AS is_point,
        if($granularity::VARCHAR = 'month', 'month', 'day') AS bare_unit,
        epoch_us(timezone($time_zone::VARCHAR, start_time)) AS started,
        epoch_us(timezone($time_zone::VARCHAR, end_time)) AS ended,
        leeway(started, if(has_bare_start, bare_unit, $granularity::VARCHAR), 0, is_point, $is_strict) AS starts,
        leeway(ended, if(has_bare_end, bare_unit, $granularity::VARCHAR), 1, is_point, $is_strict) AS ends
    FROM ({{include rules/bare_dates}}) JOIN ties USING (case_id)
    WHERE $has_vague_times AND is_vague
),
framed AS (
    SELECT *, CASE activity WHEN '[start]' THEN -(1::BIGINT << 62) ELSE 1::BIGINT << 62 END AS edge
    FROM ties JOIN traces USING (order_id) LEFT JOIN timed USING (tie_id, "position")
)
SELECT
    tie_id, "position", activity, original, may_be_tied,
    coalesce(starts[1], edge) AS earliest_start,
    coalesce(least(starts[2], ends[2]), edge) AS latest_start,
    coalesce(greatest(starts[1], ends[1]), edge) AS earliest_end,
    coalesce(ends[2], edge) AS latest_end
FROM framed;
