-- The `instances` of a source, with their positions and ranks as activity_instances has them.
-- The points are numbered straight after their sort, which every version of DuckDB does in order.
WITH placed AS MATERIALIZED (SELECT *, row_number() OVER () AS place FROM ({{include variants/points}}))
SELECT
    case_key, activity, start_time, end_time,
    row_number() OVER in_case::INTEGER AS "position",
    (start_rank - first_value(start_rank) OVER in_case + 1)::INTEGER AS start_rank,
    (end_rank - first_value(start_rank) OVER in_case + 1)::INTEGER AS end_rank
FROM instances
JOIN (SELECT instance_key, start_rank, end_rank FROM ({{include variants/ranks}})) AS ranks USING (instance_key)
WINDOW in_case AS (
    PARTITION BY case_key ORDER BY ranks.start_rank ASC, activity ASC, start_moment ASC, end_moment ASC
    ROWS UNBOUNDED PRECEDING
)
