-- How large a log is, and when it happened. Planning many subqueries would take longer than all else.
SELECT
    count(*) AS cases,
    (SELECT count(*) FROM open_case_ids) AS open_cases,
    (SELECT count(*) FROM events) AS events,
    coalesce(sum(instance_count), 0)::BIGINT AS instances,
    (SELECT count(DISTINCT activity) FROM order_instances) AS activities,
    count(DISTINCT variant_id) AS variants,
    timezone($zone::VARCHAR, min(start_time))::DATE AS first_day,
    timezone($zone::VARCHAR, max(end_time))::DATE AS last_day,
    median(duration_seconds) FILTER (case_id NOT IN (SELECT case_id FROM open_case_ids)) AS median_seconds
FROM cases
