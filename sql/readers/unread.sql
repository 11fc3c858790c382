-- Takes back all that was read from the files with these $stamps, which are read again.
CREATE TEMP TABLE unread_sources AS FROM infixdb_sources WHERE list_contains($stamps, stamp);

INSERT INTO removed_events
SELECT event_id, case_id
FROM (SELECT event_id, case_id FROM stored_rows)
JOIN unread_sources ON event_id BETWEEN first_event_id AND last_event_id;

DELETE FROM events WHERE event_id IN (SELECT event_id FROM removed_events);
DELETE FROM infixdb_repeats WHERE event_id IN (SELECT event_id FROM removed_events);
DELETE FROM infixdb_spellings WHERE event_id IN (SELECT event_id FROM removed_events);
DELETE FROM rejected_rows WHERE source IN (SELECT name FROM unread_sources);
DELETE FROM infixdb_sources WHERE list_contains($stamps, stamp);
