-- How large a log is, and when it happened.
WITH loaded AS (SELECT settings ->> 'time_zone' AS zone FROM runs WHERE step = 'load')
SELECT
    (SELECT count(*) FROM cases) AS cases,
    (SELECT count(*) FROM open_case_ids) AS open_cases,
    (SELECT count(*) FROM events) AS events,
    (SELECT count(*) FROM activity_instances) AS instances,
    (SELECT count(DISTINCT activity) FROM order_instances) AS activities,
    (SELECT count(*) FROM variants) AS variants,
    timezone((FROM loaded), (SELECT min(start_time) FROM cases))::DATE AS first_day,
    timezone((FROM loaded), (SELECT max(end_time) FROM cases))::DATE AS last_day,
    (SELECT median(duration_seconds) FROM cases ANTI JOIN open_case_ids USING (case_id)) AS median_seconds
