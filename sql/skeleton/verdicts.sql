-- A check in one row: how many cases fit, and the $limit rules that the most cases break, of those
-- that cost some case its score.
--
-- Reads the inputs of order_groups.sql, and the check's tables of orders.
WITH
order_groups AS ({{include variants/order_groups}}),
breaches AS (
    SELECT rule, order_id, is_open, max(weight) AS weight FROM order_violations GROUP BY ALL
),
broken AS (
    SELECT rule, sum(case_count) AS cases
    FROM breaches
    JOIN order_groups USING (order_id, is_open)
    GROUP BY rule
    HAVING max(weight) > 0
)
SELECT
    coalesce(sum(case_count) FILTER (fits), 0) AS fitting,
    coalesce(sum(case_count) FILTER (fits IS NOT NULL), 0) AS checked,
    coalesce(sum(case_count) FILTER (fits IS NULL), 0) AS excluded,
    (SELECT coalesce(list((rule, cases) ORDER BY cases DESC, rule)[:$limit], []) FROM broken) AS rules,
    (SELECT count(*) FROM broken) AS total,
    coalesce(sum(case_count) FILTER (is_open AND order_id IN (SELECT order_id FROM order_obligations)), 0) AS obliged
FROM order_conformance
JOIN order_groups USING (order_id, is_open)
