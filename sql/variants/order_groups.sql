-- The open and the closed cases of each order: those that any rule on orders judges alike.
--
-- Reads `orders`, `cases` and `open_case_ids`.
WITH opened AS (
    SELECT order_id, count(*) AS open_count
    FROM cases
    WHERE case_id COLLATE C IN (SELECT case_id FROM open_case_ids)
    GROUP BY order_id
)
SELECT order_id, true AS is_open, open_count AS case_count FROM opened
UNION ALL
SELECT order_id, false, case_count - coalesce(open_count, 0)
FROM orders LEFT JOIN opened USING (order_id)
WHERE case_count > coalesce(open_count, 0)
