-- Stores how the merged `events` differ from the `earlier_events`, and narrows both down to the
-- cases that are to be ordered again, which become the `source_cases`.
DELETE FROM {{target}}
WHERE event_id IN (SELECT event_id FROM earlier_events ANTI JOIN temp.events USING (event_id));

INSERT INTO {{target}} BY NAME FROM temp.events WHERE event_id > {{last}} ORDER BY event_id;

CREATE TEMP TABLE source_cases AS
SELECT case_id FROM (
    SELECT case_id, min(event_id) AS place
    FROM temp.events
    GROUP BY case_id
    HAVING {{is_whole}} OR max(event_id) > {{last}}
    UNION ALL
    -- A trace may be empty.
    SELECT case_id, NULL FROM new_cases ANTI JOIN temp.events USING (case_id) ANTI JOIN cases USING (case_id)
)
ORDER BY place;

DELETE FROM temp.events WHERE case_id NOT IN (FROM source_cases);
DELETE FROM earlier_events WHERE case_id NOT IN (FROM source_cases);
