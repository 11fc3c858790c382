-- All that format 2 had read counts as one source. Its files have these $stamps.
INSERT INTO infixdb_sources BY NAME SELECT 1 AS first_event_id, max(event_id) AS last_event_id FROM events;
INSERT INTO infixdb_sources BY NAME SELECT unnest($stamps::VARCHAR[]) AS stamp;
