-- The equivalence and the five binary relations (Verbeek, Definition 3), with their confidence.
--
-- Reads `options`, and the stages of traces.sql.
WITH
totals AS (
    SELECT
        activity_id,
        sum(occurrences * case_count)::BIGINT AS total,
        sum(case_count)::BIGINT AS cases
    FROM presence
    GROUP BY activity_id
),
together AS (
    SELECT
        a.activity_id * 2048 + b.activity_id AS pair,
        sum(a.case_count)::BIGINT AS both_cases,
        sum(a.case_count * (a.occurrences = b.occurrences)::INTEGER)::BIGINT AS equal_cases,
        sum(a.case_count * a.occurrences)::BIGINT AS accompanied
    FROM presence AS a
    JOIN presence AS b USING (order_id)
    GROUP BY pair
),
watched AS NOT MATERIALIZED (FROM instances),
ordered AS (
    SELECT
        pair,
        sum(case_count * is_followed::INTEGER)::BIGINT AS followed,
        sum(case_count * is_preceded::INTEGER)::BIGINT AS preceded
    FROM ({{include skeleton/sightings}})
    GROUP BY pair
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
    LEFT JOIN (FROM together JOIN ordered USING (pair)) ON pair = a.activity_id * 2048 + b.activity_id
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
FROM shares
WHERE out_of - obeying <= out_of * (SELECT options.noise FROM options)
