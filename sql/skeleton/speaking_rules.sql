-- The places of the rules worth listing. One slip breaks many rules, of which one has its weight.
-- Of those that share an activity with that one, the first in the ranking speaks for all.
--
-- Reads `order_violations`, and the ranking in `places` (rule, place).
WITH
ends AS NOT MATERIALIZED (
    SELECT order_id, is_open, place, weight, unnest([source, target]) AS activity
    FROM order_violations JOIN places USING (rule)
),
best AS (
    SELECT order_id, is_open, activity, min(place) AS best_place
    FROM ends
    WHERE activity NOT IN ('[start]', '[end]')
    GROUP BY ALL
)
SELECT DISTINCT coalesce(min(best_place), place)
FROM ends LEFT JOIN best USING (order_id, is_open, activity)
WHERE weight > 0
GROUP BY order_id, is_open, place
