-- What an XES file of this log has to take care of. Reads `events`.
SELECT
    EXISTS (FROM events WHERE is_date_only) AS has_bare_dates,
    EXISTS (
        FROM (SELECT DISTINCT lifecycle FROM events)
        JOIN ({{include variants/transitions}}) ON word = lower(trim(lifecycle))
        WHERE effect IN ('suspend', 'resume') OR is_state
    ) AS has_switches,
    -- Without times, only a key of ours can say that events are concurrent.
    EXISTS (SELECT 1 FROM events WHERE NOT $is_timed GROUP BY case_id, sort_key HAVING count(*) > 1) AS keeps_order
