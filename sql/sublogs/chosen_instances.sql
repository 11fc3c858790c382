-- The instances that a sub-log gets. One meets a condition if its last event does.
--
-- Reads `activity_instances`, `chosen_cases`, and `eligible_events` (event_id).
CREATE TEMP TABLE chosen_instances AS
WITH
eligible AS (
    SELECT instance_id, case_id, activity, start_rank, end_rank, start_event_id, end_event_id
    FROM activity_instances
    SEMI JOIN chosen_cases USING (case_id)
    SEMI JOIN eligible_events ON event_id = coalesce(end_event_id, start_event_id)
)
SELECT instance_id, case_id, start_event_id, end_event_id FROM ({{include sublogs/cut}})
