-- Fills `infixdb_sources` with the `sources` of all shares, each of which counted its events from 1.
INSERT INTO infixdb_sources BY NAME
SELECT * EXCLUDE (earlier) REPLACE (first_event_id + earlier AS first_event_id, last_event_id + earlier AS last_event_id)
FROM (SELECT *, ($events_before::BIGINT[])[file_index::BIGINT + 1] AS earlier FROM {{sources}})
