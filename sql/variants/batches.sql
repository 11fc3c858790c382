-- Where the events of each batch lie. Most logs keep those of a case close together, so a batch
-- has to scan only a part of them.
SELECT
    (case_key - 1) // $batch_cases * $batch_cases + 1 AS first_case,
    min(event_id) AS first_event,
    max(event_id) AS last_event
FROM events JOIN numbered_cases USING (case_id)
GROUP BY first_case
ORDER BY first_case
