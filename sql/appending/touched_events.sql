-- The `earlier_events` of the cases in `new_cases`, or of all cases if `is_whole`, and as `events`
-- those together with the `new_events`, whose ids and places go on from the `last` stored one.
CREATE TEMP TABLE earlier_events AS
FROM {{stored}} WHERE {{is_whole}} OR case_id IN (SELECT case_id FROM new_cases);

CREATE TEMP TABLE events AS FROM {{target}} LIMIT 0;
INSERT INTO events BY NAME FROM earlier_events;
INSERT INTO events BY NAME
SELECT * REPLACE (event_id + {{last}} AS event_id, sort_key + {{last}} AS sort_key) FROM new_events;
