-- The instances that a sub-log gets. One meets a condition if its last event does.
--
-- Reads `activity_instances`, `chosen_cases`, and `eligible_events` (event_id).
WITH
eligible AS (
    SELECT instance_id, case_id, activity, start_rank, end_rank, start_event_id, end_event_id
    FROM activity_instances
    SEMI JOIN chosen_cases USING (case_id)
    SEMI JOIN eligible_events ON event_id = coalesce(end_event_id, start_event_id)
),
-- An empty list leaves that side uncut. A case that lacks an activity has no rank for its side.
spans AS (
    SELECT
        case_id,
        min(start_rank) FILTER ($starts::VARCHAR[] = [] OR activity IN $starts::VARCHAR[]) AS first_rank,
        max(end_rank) FILTER ($ends::VARCHAR[] = [] OR activity IN $ends::VARCHAR[]) AS last_rank
    FROM eligible
    GROUP BY case_id
)
SELECT instance_id, case_id, start_event_id, end_event_id
FROM eligible JOIN spans USING (case_id)
WHERE first_rank <= last_rank AND first_rank <= end_rank AND start_rank <= last_rank
