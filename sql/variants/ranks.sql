-- The order of each case, as integers: x precedes y exactly when x.end_rank < y.start_rank.
-- Equal orders get equal ranks, whatever their times.
--
-- Reads `instances` (instance_key, case_key, activity, start_time, start_moment, end_moment,
-- sort_key) and one row of `ordering` (is_strict, breaks_ties). Moments are integers.
WITH
-- Each moment has room for 2^42 points, so that the settings come down to the strict rule.
pointed AS (
    SELECT
        instances.*,
        start_moment = end_moment AS is_instant,
        start_moment::HUGEINT * (1::BIGINT << 42) + CASE
            WHEN breaks_ties AND is_instant THEN 2 * sort_key
            WHEN breaks_ties THEN 1::BIGINT << 41
            WHEN is_strict OR is_instant THEN 0
            ELSE 2
        END AS start_point,
        end_moment::HUGEINT * (1::BIGINT << 42) + CASE
            WHEN breaks_ties AND is_instant THEN 2 * sort_key + 1
            WHEN breaks_ties THEN 1
            WHEN is_strict OR is_instant THEN 3
            ELSE 1
        END AS end_point
    FROM instances, ordering
),
-- x precedes y exactly when x.earlier_ends < y.predecessors.
counted AS (
    SELECT
        *,
        rank() OVER by_end::INTEGER - 1 AS earlier_ends,
        count(*) OVER (
            by_end RANGE BETWEEN UNBOUNDED PRECEDING AND end_point - start_point PRECEDING
        )::INTEGER AS predecessors
    FROM pointed
    WINDOW by_end AS (PARTITION BY case_key ORDER BY end_point ASC)
)
SELECT
    *,
    rank() OVER by_start::INTEGER AS start_rank,
    count(*) OVER (
        by_start RANGE BETWEEN UNBOUNDED PRECEDING AND earlier_ends - predecessors FOLLOWING
    )::INTEGER AS end_rank,
    row_number() OVER (
        PARTITION BY case_key
        ORDER BY
            predecessors ASC, activity ASC, start_time ASC NULLS LAST, earlier_ends ASC,
            instance_key ASC
    )::INTEGER AS "position"
FROM counted
WINDOW by_start AS (PARTITION BY case_key ORDER BY predecessors ASC)
