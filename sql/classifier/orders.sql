-- Each order of closed cases, with its number of instances once it has a start and an end. They are sorted by
-- content, so that what is drawn from them does not depend on the order of the source's rows.
SELECT order_id, case_count, count("position") + 2 AS length
FROM (
    SELECT order_id, sum(case_count)::BIGINT AS case_count
    FROM ({{include variants/order_groups}})
    WHERE NOT is_open
    GROUP BY order_id
)
LEFT JOIN order_instances USING (order_id)
GROUP BY order_id, case_count
ORDER BY list_sort(list([start_rank::VARCHAR, end_rank::VARCHAR, activity]))
