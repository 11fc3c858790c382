-- The order of each case, as integers: x precedes y exactly when x.end_rank < y.start_rank.
-- Equal orders get equal ranks, whatever their times.
--
-- Reads `instances` (instance_key, case_key, activity, start_time, start_moment, end_moment,
-- sort_key) and one row of `ordering` (is_strict, breaks_ties). Moments are of any type that sorts.
WITH
endpoints AS (
    SELECT
        instance_key,
        case_key,
        is_end,
        CASE WHEN is_end THEN end_moment ELSE start_moment END AS moment,
        start_moment = end_moment AS is_instant,
        -- At one moment, lower phases come first, and within a phase starts come before ends.
        CASE
            WHEN breaks_ties THEN CASE WHEN is_instant THEN 1 WHEN is_end THEN 0 ELSE 2 END
            WHEN is_strict THEN 0
            WHEN is_instant = is_end THEN 1
            ELSE 0
        END::TINYINT AS phase,
        CASE WHEN breaks_ties AND is_instant THEN sort_key END AS tie_break
    FROM instances, ordering, (VALUES (false), (true)) AS sides (is_end)
),
-- A start counts the ends before it, and an end the starts.
counted AS (
    SELECT
        instance_key,
        is_end,
        count(CASE WHEN is_end THEN 1 END) OVER so_far AS ends,
        row_number() OVER so_far - ends AS starts
    FROM endpoints
    WINDOW so_far AS (
        PARTITION BY case_key ORDER BY moment, phase, tie_break, is_end ROWS UNBOUNDED PRECEDING
    )
),
placed AS (
    SELECT
        instance_key,
        max(CASE WHEN NOT is_end THEN ends END) AS predecessors,
        max(CASE WHEN is_end THEN starts END)::INTEGER AS end_rank
    FROM counted
    GROUP BY instance_key
)
SELECT
    instances.*,
    rank() OVER (PARTITION BY case_key ORDER BY predecessors)::INTEGER AS start_rank,
    end_rank,
    row_number() OVER (
        PARTITION BY case_key ORDER BY predecessors, activity, start_time, end_rank, instance_key
    )::INTEGER AS "position"
FROM instances JOIN placed USING (instance_key)
