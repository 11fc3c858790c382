-- The order of each case, as integers: x precedes y exactly when x.end_rank < y.start_rank.
-- An end rank counts the starts before that end. A start rank is one more than the end rank of the
-- latest predecessor. The count goes on from case to case; apart from that, equal orders get equal ranks.
--
-- Reads `instances` (instance_key, case_key, start_moment, end_moment, sort_key) and one row of
-- `ordering` (is_strict, breaks_ties).
WITH
-- Within a moment, starts take even turns and ends odd ones.
points AS (
    SELECT
        instance_key,
        case_key,
        CASE WHEN is_end = 1 THEN end_moment ELSE start_moment END AS moment,
        is_end + 2 * CASE
            WHEN breaks_ties AND start_moment = end_moment THEN sort_key
            WHEN breaks_ties THEN (1 - is_end) * (1::BIGINT << 40)
            WHEN is_strict OR start_moment = end_moment THEN is_end
            ELSE 1 - is_end
        END AS turn
    FROM (SELECT *, unnest([0, 1]) AS is_end FROM instances), ordering
),
placed AS MATERIALIZED (
    SELECT instance_key, turn & 1 = 1 AS is_end, row_number() OVER () AS place
    FROM (FROM points ORDER BY case_key ASC, moment ASC, turn ASC)
),
starts AS (SELECT instance_key, place, row_number() OVER () AS started FROM placed WHERE NOT is_end),
-- Starts with no end between them have the same predecessors, and so the rank of the first.
start_ranks AS (
    SELECT instance_key, max(CASE WHEN follows_end THEN started END) OVER (ROWS UNBOUNDED PRECEDING) AS start_rank
    FROM (SELECT *, lag(place, 1, -1) OVER () < place - 1 AS follows_end FROM starts)
),
end_ranks AS (SELECT instance_key, place - row_number() OVER () AS end_rank FROM placed WHERE is_end)
SELECT instance_key, start_rank::INTEGER AS start_rank, end_rank::INTEGER AS end_rank
FROM start_ranks JOIN end_ranks USING (instance_key)
