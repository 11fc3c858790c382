-- Ranks the events of the `source_cases` by a `value`, each within its case.
UPDATE events SET sort_key = ranked.place
FROM (
    SELECT event_id AS id, dense_rank() OVER (PARTITION BY case_id ORDER BY {{value}}) AS place
    FROM events SEMI JOIN source_cases USING (case_id)
) AS ranked
WHERE ranked.id = events.event_id
