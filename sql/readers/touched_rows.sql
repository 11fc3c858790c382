-- `touched_rows` has all that was read of the cases that gain or lose an event, or of all cases if
-- `is_whole`. Those that repeat another are among them.
CREATE TEMP TABLE touched_cases AS
SELECT case_id FROM events WHERE event_id > $after AND NOT {{is_whole}}
UNION
SELECT case_id FROM removed_events;

CREATE TEMP VIEW touched_rows AS
FROM stored_rows WHERE {{is_whole}} OR case_id IN (FROM touched_cases);
