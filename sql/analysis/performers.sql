-- Who did each activity first in each case. Any instance would make long cases meet everybody.
--
-- Reads `activity_instances`, `events`, and `compared_cases` (case_id, place).
WITH
firsts AS (
    SELECT place, activity, min_by(coalesce(end_event_id, start_event_id), "position") AS event_id
    FROM activity_instances JOIN compared_cases USING (case_id)
    GROUP BY place, activity
)
SELECT place, firsts.activity, named.* EXCLUDE (event_id)
FROM firsts JOIN (SELECT event_id, {{resources}} FROM events) AS named USING (event_id)
