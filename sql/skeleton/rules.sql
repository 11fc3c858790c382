-- The equivalence and the five binary relations that hold (Verbeek, Definition 3), with their confidence.
--
-- Reads `options`, `instances` and `presence`.
WITH
boundaries AS (SELECT order_id, 1 AS boundary_id, start_rank, end_rank FROM instances WHERE is_boundary),
sources AS (
    SELECT
        order_id, case_count, activity_id, start_rank, end_rank, occurrences,
        "position" IS NOT DISTINCT FROM first_position AS is_first,
        CASE WHEN len(options.boundary) > 0 THEN 1 END AS boundary_id
    FROM instances JOIN presence USING (order_id, activity_id) CROSS JOIN options
    -- Where one exception is too many, and nothing bounds the sight, the outermost instances tell.
    WHERE options.noise > 0 OR boundary_id IS NOT NULL OR is_first
       OR end_rank IN (first_end, last_end) OR start_rank = last_start
),
tallies AS MATERIALIZED ({{include skeleton/tallies}}),
totals AS (
    SELECT source_id AS activity_id, accompanied AS total, both_cases AS cases FROM tallies WHERE source_id = target_id
),
pairs AS (
    SELECT
        a.activity_id AS source_id,
        b.activity_id AS target_id,
        a.total,
        least(a.cases, b.cases) AS rarer_cases,
        a.cases + b.cases - coalesce(both_cases, 0) AS either_cases,
        coalesce(both_cases, 0) AS both_cases,
        coalesce(equal_cases, 0) AS equal_cases,
        coalesce(accompanied, 1) AS accompanied,  -- Without a case in common, 1 of 1 obeys.
        coalesce(followed, 0) AS followed,
        coalesce(preceded, 0) AS preceded
    FROM totals AS a
    JOIN totals AS b ON a.activity_id <> b.activity_id
    LEFT JOIN tallies ON tallies.source_id = a.activity_id AND tallies.target_id = b.activity_id
),
shares AS (
    SELECT
        relation, source_id, target_id,
        CASE relation
            WHEN 'equivalence' THEN equal_cases
            WHEN 'response' THEN followed
            WHEN 'precedence' THEN preceded
            WHEN 'not_response' THEN accompanied - followed
            WHEN 'not_precedence' THEN accompanied - preceded
            ELSE rarer_cases - both_cases
        END AS obeying,
        CASE
            WHEN relation = 'equivalence' THEN either_cases
            WHEN relation IN ('response', 'precedence') THEN total
            WHEN relation = 'not_coexistence' THEN rarer_cases
            ELSE accompanied
        END AS out_of
    FROM pairs, (
        SELECT unnest(['equivalence', 'response', 'precedence', 'not_response', 'not_precedence', 'not_coexistence']) AS relation
    )
)
SELECT relation, source_id, target_id, obeying::DOUBLE / out_of AS confidence
FROM shares, options
-- Decimals are exact, but slow.
WHERE CASE WHEN obeying IN (0, out_of) THEN obeying > 0 ELSE out_of - obeying <= out_of * options.noise END
