-- Fills `pattern_periods`.
--
-- Reads `dated_cases`.
INSERT INTO pattern_periods
WITH
starts AS MATERIALIZED (SELECT date_trunc($every, first_day) AS "first", variant_id, count(*) AS cases FROM dated_cases GROUP BY ALL),
matches AS (
    SELECT pattern_id, "first", sum(cases)::BIGINT AS cases
    FROM pattern_variants JOIN starts USING (variant_id)
    GROUP BY ALL
)
SELECT pattern_id, period_start, coalesce(cases, 0) AS case_count, coalesce(cases, 0) / started AS share
FROM (SELECT pattern_id FROM patterns)
CROSS JOIN (SELECT "first", timezone($zone::VARCHAR, "first") AS period_start, sum(cases) AS started FROM starts GROUP BY "first")
LEFT JOIN matches USING (pattern_id, "first")
