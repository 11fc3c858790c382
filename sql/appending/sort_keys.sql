-- The new values of the order_by column may fall between the stored ones, so the touched `events`
-- are ranked afresh. Keys are compared only within a case.
UPDATE events SET sort_key = ranked.place
FROM (SELECT event_id AS id, dense_rank() OVER (ORDER BY {{value}}) AS place FROM events) AS ranked
WHERE ranked.id = events.event_id;

UPDATE {{target}} AS stored SET sort_key = touched.sort_key
FROM temp.events AS touched
WHERE touched.event_id = stored.event_id
  AND touched.case_id IN (SELECT case_id FROM temp.events WHERE event_id > {{last}});
