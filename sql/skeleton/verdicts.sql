-- A check in one row: how many cases fit, and how many open ones have something yet to meet.
--
-- Reads `conformance`, `order_obligations`, `case_findings` and the inputs of order_groups.sql.
SELECT
    count(*) FILTER (fits) AS fitting,
    count(fits) AS checked,
    count(*) - count(fits) AS excluded,
    (
        SELECT coalesce(sum(case_count), 0)
        FROM ({{include variants/order_groups}})
        WHERE is_open AND order_id IN (SELECT order_id FROM order_obligations)
    ) + (SELECT count(DISTINCT case_id) FROM case_findings WHERE state = 'due') AS obliged
FROM conformance
