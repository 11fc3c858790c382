-- What taking in a source works with. Gives the id of the last row that was read before.
CREATE TEMP VIEW stored_rows AS
FROM events UNION ALL BY NAME SELECT * EXCLUDE (infixdb_kind) FROM infixdb_repeats WHERE infixdb_kind <> 'equal';

CREATE TEMP TABLE removed_events (event_id BIGINT, case_id VARCHAR);
CREATE TEMP TABLE restored_events (event_id BIGINT, case_id VARCHAR);

SELECT coalesce(greatest((SELECT max(last_event_id) FROM infixdb_sources), max(event_id)), 0) FROM events;
