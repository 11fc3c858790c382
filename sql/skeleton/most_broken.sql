-- The rules that cost some case its score, with all the cases that break them.
WITH breaches AS (
    SELECT rule, order_id, max(weight) AS weight FROM order_violations GROUP BY rule, order_id
)
SELECT rule, sum(case_count) AS cases, count(*) OVER () AS rules
FROM breaches
JOIN orders USING (order_id)
GROUP BY rule
HAVING max(weight) > 0
ORDER BY cases DESC, rule
LIMIT $limit
