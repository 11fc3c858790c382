SELECT
    coalesce(sum(case_count) FILTER (fits), 0) AS fitting,
    coalesce(sum(case_count) FILTER (NOT fits), 0) AS deviating,
    coalesce(sum(case_count) FILTER (fits IS NULL), 0) AS excluded
FROM order_conformance
JOIN orders USING (order_id)
