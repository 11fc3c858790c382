-- Each variant with its closed and open cases, and the place of one of its rows in alignments/groups.
--
-- Reads `cases`, `open_case_ids`, `orders` and `variants`.
WITH groups AS ({{include alignments/groups}})
SELECT
    variant_id, variant, size,
    coalesce(sum(groups.case_count) FILTER (NOT is_open), 0) AS closed_count,
    coalesce(sum(groups.case_count) FILTER (is_open), 0) AS open_count,
    min(number) AS order_number
FROM groups JOIN orders USING (order_id) JOIN variants USING (variant_id)
GROUP BY ALL
ORDER BY closed_count DESC, variant_id ASC
