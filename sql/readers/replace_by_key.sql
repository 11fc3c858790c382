-- Of the events with one `key`, which lists values as text, only the last stays. Only those that share
-- it with an event after the id $after are looked at.
INSERT INTO removed_events
WITH
keyed AS NOT MATERIALIZED (SELECT event_id, case_id, [{{key}}] AS key FROM events),
latest AS (SELECT key, max(event_id) AS last_event_id FROM keyed WHERE event_id > $after GROUP BY key)
SELECT event_id, case_id FROM keyed JOIN latest USING (key) WHERE event_id < last_event_id;

DELETE FROM events WHERE event_id IN (SELECT event_id FROM removed_events);
DELETE FROM infixdb_spellings WHERE event_id IN (SELECT event_id FROM removed_events);
