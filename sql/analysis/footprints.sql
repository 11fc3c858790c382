-- presence.sql by the names of the activities.
--
-- Reads `order_instances`.
WITH instances AS (SELECT *, activity AS activity_id FROM order_instances)
SELECT order_id, activity_id AS activity, occurrences, first_start, first_end, last_start, last_end FROM ({{include skeleton/presence}})
