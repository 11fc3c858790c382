-- Adds the $sources of a reading to `infixdb_sources`. Its events come after the id $after, and their
-- column `file` has the names.
INSERT INTO infixdb_sources BY NAME
WITH spans AS (
    SELECT {{file}} AS name, min(event_id) AS first_event_id, max(event_id) AS last_event_id
    FROM events
    WHERE event_id > $after
    GROUP BY 1
)
FROM (SELECT unnest($sources::STRUCT(name VARCHAR, stamp VARCHAR, options VARCHAR, header VARCHAR[])[], max_depth := 2))
LEFT JOIN spans USING (name)
ORDER BY first_event_id
