-- The stored instances with what their events say. To read those of few cases quickly, give it only
-- their events: a join to the view `activity_instances` reads all.
--
-- Reads `infixdb_instances`, and `events` with a column `resource`.
SELECT
    instance.* EXCLUDE (start_time), event.case_id, event.activity, event.resource,
    coalesce(instance.start_time, event.start_timestamp, event."timestamp") AS start_time,
    greatest(instance.start_time, event.start_timestamp, event."timestamp") AS end_time
FROM infixdb_instances AS instance JOIN events AS event ON event.event_id = instance.event_id
