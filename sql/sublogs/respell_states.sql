-- A state of running is a resumption after a suspension, and otherwise a start. Where the event
-- before it has gone and that would change, it gets the word for what it was.
--
-- Changes `events`, and reads the parent's instances.
UPDATE events SET lifecycle = respelled.word
FROM (
    WITH
    transitions AS (
        SELECT
            event.event_id, event.case_id, event.activity, event.lifecycle_instance,
            event."timestamp", event.timestamp_nanos, event.sort_key,
            transition.effect, transition.is_state
        FROM events AS event
        JOIN ({{include variants/transitions}}) AS transition
            ON transition.word = lower(trim(coalesce(event.lifecycle, '')))
        WHERE transition.effect <> 'none'
    ),
    states AS (
        SELECT event_id, is_state, 'suspend' = lag(effect, 1, '') OVER thread AS resumes
        FROM transitions SEMI JOIN (FROM transitions WHERE is_state) USING (case_id, activity)
        WINDOW thread AS (
            PARTITION BY case_id, activity, lifecycle_instance
            ORDER BY "timestamp", coalesce(timestamp_nanos, 0), sort_key, event_id
        )
    )
    SELECT event_id, CASE WHEN resumes THEN 'start' ELSE 'resume' END AS word
    FROM states LEFT JOIN {{instances}} ON start_event_id = event_id
    WHERE is_state AND resumes = (start_event_id IS NOT NULL)
) AS respelled
WHERE respelled.event_id = events.event_id
