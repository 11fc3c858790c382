-- A check in one row: how many cases fit, and the $limit rules that the most cases break, of those
-- that cost some case its score.
--
-- Reads `orders`, `order_conformance` and `order_violations`.
WITH
breaches AS (
    SELECT rule, order_id, max(weight) AS weight FROM order_violations GROUP BY rule, order_id
),
broken AS (
    SELECT rule, sum(case_count) AS cases
    FROM breaches
    JOIN orders USING (order_id)
    GROUP BY rule
    HAVING max(weight) > 0
)
SELECT
    coalesce(sum(case_count) FILTER (fits), 0) AS fitting,
    coalesce(sum(case_count) FILTER (fits IS NOT NULL), 0) AS checked,
    coalesce(sum(case_count) FILTER (fits IS NULL), 0) AS excluded,
    (SELECT coalesce(list((rule, cases) ORDER BY cases DESC, rule)[:$limit], []) FROM broken) AS rules,
    (SELECT count(*) FROM broken) AS total
FROM order_conformance
JOIN orders USING (order_id)
