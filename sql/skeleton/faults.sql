-- Which rules have any exception, as the stages `kinds` and `faults`: per pair of activities, a bit for
-- each kind of rule. An activity's first and last instance tell that, unless there is a boundary.
--
-- Reads `presence` of traces.sql.

kinds (relation, kind) AS (
    VALUES
        ('response', 1), ('not_response', 2), ('precedence', 4), ('not_precedence', 8),
        ('not_coexistence', 16), ('equivalence', 32)
),
faults AS (
    WITH
    held AS (SELECT activity_id, count(*) AS order_count FROM presence GROUP BY activity_id),
    met AS (
        SELECT
            a.activity_id * 2048 + b.activity_id AS pair,
            count(*) AS order_count,
            bool_or(a.last_end >= b.last_start)::INTEGER
                + bool_or(a.first_end < b.last_start)::INTEGER * 2
                + bool_or(a.first_start <= b.first_end)::INTEGER * 4
                + bool_or(a.last_start > b.first_end)::INTEGER * 8
                + 16
                + bool_or(a.occurrences <> b.occurrences)::INTEGER * 32 AS bits
        FROM presence AS a
        JOIN presence AS b USING (order_id)
        GROUP BY pair
    )
    SELECT
        a.activity_id AS source_id,
        b.activity_id AS target_id,
        coalesce(bits, 0) | CASE
            WHEN a.order_count > coalesce(met.order_count, 0) THEN 1 | 4 | 32
            WHEN b.order_count > met.order_count THEN 32
            ELSE 0
        END AS bits
    FROM held AS a
    JOIN held AS b ON a.activity_id <> b.activity_id
    LEFT JOIN met ON pair = a.activity_id * 2048 + b.activity_id
)
