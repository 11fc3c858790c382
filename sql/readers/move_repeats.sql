-- Moves the `touched_rows` between `events` and `infixdb_repeats`, as `repeated_rows` now has it.
CREATE TEMP TABLE moved_rows AS
WITH
were AS (SELECT event_id, infixdb_kind FROM infixdb_repeats SEMI JOIN touched_rows USING (event_id)),
changes AS (
    SELECT event_id, repeated_rows.infixdb_kind, coalesce(were.infixdb_kind, 'equal') = 'equal' AS "#was_event"
    FROM repeated_rows FULL JOIN were USING (event_id)
    WHERE repeated_rows.infixdb_kind IS DISTINCT FROM were.infixdb_kind
)
SELECT *, coalesce(infixdb_kind, 'equal') = 'equal' AS "#is_event" FROM touched_rows JOIN changes USING (event_id);

DELETE FROM infixdb_repeats WHERE event_id IN (SELECT event_id FROM moved_rows);
INSERT INTO infixdb_repeats BY NAME
SELECT * EXCLUDE ("#was_event", "#is_event") FROM moved_rows WHERE infixdb_kind <> 'needless' ORDER BY event_id;
DELETE FROM infixdb_spellings WHERE event_id IN (SELECT event_id FROM moved_rows WHERE infixdb_kind = 'needless');

INSERT INTO removed_events SELECT event_id, case_id FROM moved_rows WHERE "#was_event" AND NOT "#is_event";
DELETE FROM events WHERE event_id IN (SELECT event_id FROM removed_events);

INSERT INTO restored_events SELECT event_id, case_id FROM moved_rows WHERE "#is_event" AND NOT "#was_event";
INSERT INTO events BY NAME
SELECT * EXCLUDE (infixdb_kind, "#was_event", "#is_event")
FROM moved_rows
WHERE "#is_event" AND NOT "#was_event"
ORDER BY event_id;
