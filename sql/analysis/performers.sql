-- Who did each activity first in each case. Any instance would make long cases meet everybody.
--
-- Reads `activity_instances`, `order_instances`, `events`, and `compared_cases` (case_id, order_id, place).
WITH
firsts AS (SELECT order_id, min("position") AS "position" FROM order_instances GROUP BY order_id, activity),
done AS (
    SELECT place, {{code}} AS key, coalesce(end_event_id, start_event_id) AS event_id
    FROM activity_instances JOIN compared_cases USING (case_id) JOIN firsts USING (order_id, "position")
)
SELECT key, place, named.* EXCLUDE (event_id)
FROM done JOIN (SELECT event_id, {{resources}} FROM events) AS named USING (event_id)
ORDER BY key
