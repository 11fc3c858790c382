-- `activity_instances`, each with whether its start and its end are bare dates among times of day.
-- An event's mark is about its end, so the start that it gives is bare only if that is at midnight.
--
-- Also reads `events`. $time_zone is the log's.
WITH bare AS MATERIALIZED (SELECT event_id FROM events WHERE is_date_only)
SELECT
    *,
    coalesce(end_event_id, start_event_id) IN (FROM bare) AS has_bare_end,
    CASE WHEN start_event_id IN (FROM bare) THEN timezone($time_zone::VARCHAR, start_time)::TIME = '00:00' ELSE false END
        AS has_bare_start
FROM activity_instances
