-- The cases that align alike: the closed ones of an order, and its open ones. Numbered from 0.
--
-- Reads `cases` and `open_case_ids`.
SELECT order_id, is_open, count(*) AS case_count, row_number() OVER (ORDER BY order_id, is_open) - 1 AS number
FROM ({{include variants/grouped_cases}})
GROUP BY order_id, is_open
ORDER BY number
