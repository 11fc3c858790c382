CREATE TEMP TABLE source_cases AS
SELECT case_id, {{attributes}}
FROM events
GROUP BY events.case_id
ORDER BY min(events.event_id)
