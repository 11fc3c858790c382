SELECT
    (SELECT count(*) FROM cases) AS cases,
    (SELECT count(*) FROM events) AS events,
    (SELECT count(*) FROM activity_instances) AS instances,
    (SELECT count(DISTINCT activity) FROM order_instances) AS activities,
    (SELECT count(*) FROM variants) AS variants,
    (SELECT count(*) FROM patterns) AS patterns,
    (SELECT min(start_time)::DATE FROM cases) AS first_day,
    (SELECT max(end_time)::DATE FROM cases) AS last_day,
    (SELECT median(duration_seconds) FROM cases) AS median_seconds
