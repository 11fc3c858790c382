-- The equivalence and the five binary relations (Verbeek, Definition 3), with their confidence.
--
-- Reads `options`, and `alphabet`, `presence` and `sightings` of traces.sql.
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
        a.activity_id AS source_id,
        b.activity_id AS target_id,
        sum(a.case_count)::BIGINT AS both_cases,
        sum(a.case_count * (a.occurrences = b.occurrences)::INTEGER)::BIGINT AS equal_cases,
        sum(a.case_count * a.occurrences)::BIGINT AS accompanied
    FROM presence AS a
    JOIN presence AS b USING (order_id)
    GROUP BY source_id, target_id
),
ordered AS (
    SELECT
        source_id,
        target_id,
        sum(case_count * is_followed::INTEGER)::BIGINT AS followed,
        sum(case_count * is_preceded::INTEGER)::BIGINT AS preceded
    FROM sightings
    GROUP BY source_id, target_id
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
    LEFT JOIN (FROM together JOIN ordered USING (source_id, target_id)) AS seen
        ON seen.source_id = a.activity_id AND seen.target_id = b.activity_id
),
shares (relation, source_id, target_id, obeying, out_of) AS (
    SELECT 'equivalence', source_id, target_id, equal_cases, either_cases FROM pairs
    UNION ALL
    SELECT 'response', source_id, target_id, followed, total FROM pairs
    UNION ALL
    SELECT 'precedence', source_id, target_id, preceded, total FROM pairs
    UNION ALL
    SELECT 'not_response', source_id, target_id, accompanied - followed, accompanied FROM pairs
    UNION ALL
    SELECT 'not_precedence', source_id, target_id, accompanied - preceded, accompanied FROM pairs
    UNION ALL
    SELECT 'not_coexistence', source_id, target_id, rarer_cases - both_cases, rarer_cases FROM pairs
)
SELECT relation, a.activity AS source, b.activity AS target, obeying::DOUBLE / out_of AS confidence
FROM shares
JOIN alphabet AS a ON a.activity_id = source_id
JOIN alphabet AS b ON b.activity_id = target_id
WHERE out_of - obeying <= out_of * (SELECT options.noise FROM options)
