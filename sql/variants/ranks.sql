-- The instances with the order of their case, as integers: x precedes y exactly when
-- x.end_rank < y.start_rank. An end rank counts the starts before that end. A start rank is one more
-- than the end rank of the latest predecessor. So equal orders get equal ranks. `position` goes by
-- start rank and then activity, and `number` counts on from case to case.
--
-- Reads `instances`, with `activity`, `started` and the columns for points.sql, and `ordering`.
WITH
-- The points are numbered straight after their sort, which every version of DuckDB does in order.
placed AS MATERIALIZED (SELECT *, row_number() OVER () AS place FROM ({{include variants/points}})),
starts AS (SELECT instance_key, place, row_number() OVER () AS starts_so_far FROM placed WHERE NOT is_end),
-- Starts with no end between them have the same predecessors, and so the rank of the first.
start_ranks AS (
    SELECT
        instance_key,
        last_value(CASE WHEN follows_end THEN starts_so_far END IGNORE NULLS) OVER (ROWS UNBOUNDED PRECEDING) AS log_start_rank
    FROM (SELECT *, lag(place, 1, -1) OVER () < place - 1 AS follows_end FROM starts)
),
end_ranks AS (SELECT instance_key, place - row_number() OVER () AS log_end_rank FROM placed WHERE is_end),
earlier_cases AS (
    SELECT case_key, sum(count(*)) OVER (ORDER BY case_key ASC ROWS UNBOUNDED PRECEDING)::BIGINT - count(*) AS earlier
    FROM instances
    GROUP BY case_key
),
numbered AS (
    SELECT *, row_number() OVER () AS number
    FROM (
        FROM instances
        JOIN start_ranks USING (instance_key)
        JOIN end_ranks USING (instance_key)
        JOIN earlier_cases USING (case_key)
        ORDER BY log_start_rank ASC, activity ASC, started ASC, end_moment ASC, instance_key ASC
    )
)
SELECT
    * EXCLUDE (log_start_rank, log_end_rank, earlier),
    (number - earlier)::INTEGER AS "position",
    (log_start_rank - earlier)::INTEGER AS start_rank,
    (log_end_rank - earlier)::INTEGER AS end_rank
FROM numbered
