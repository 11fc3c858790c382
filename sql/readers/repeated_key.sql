-- A `file` in which several events after the id $after have one `key`, which lists values as text.
SELECT file, key
FROM (SELECT event_id, {{file}} AS file, [{{key}}] AS key FROM events WHERE event_id > $after)
ASOF LEFT JOIN infixdb_sources ON event_id >= first_event_id
GROUP BY first_event_id, file, key
HAVING count(*) > 1
ORDER BY min(event_id)
LIMIT 1
