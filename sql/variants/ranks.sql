-- The order of each case, as integers: x precedes y exactly when x.end_rank < y.start_rank.
-- An end rank counts the starts before that end. A start rank is one more than the end rank of the
-- latest predecessor. The count goes on from case to case; apart from that, equal orders get equal ranks.
--
-- Reads `placed`: the rows of points.sql, each with its `place` among them.
WITH
starts AS (SELECT instance_key, place, row_number() OVER () AS started FROM placed WHERE NOT is_end),
-- Starts with no end between them have the same predecessors, and so the rank of the first.
start_ranks AS (
    SELECT
        instance_key,
        last_value(CASE WHEN follows_end THEN started END IGNORE NULLS) OVER (ROWS UNBOUNDED PRECEDING) AS start_rank
    FROM (SELECT *, lag(place, 1, -1) OVER () < place - 1 AS follows_end FROM starts)
),
end_ranks AS (SELECT instance_key, place - row_number() OVER () AS end_rank FROM placed WHERE is_end)
SELECT instance_key, start_rank::INTEGER AS start_rank, end_rank::INTEGER AS end_rank
FROM start_ranks JOIN end_ranks USING (instance_key)
