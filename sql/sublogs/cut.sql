-- Those of the `eligible` instances (case_id, activity, start_rank, end_rank) that lie in the stretch from
-- a case's first of $starts to its last of $ends. An empty list leaves that side uncut.
WITH spans AS (
    SELECT
        case_id,
        min(start_rank) FILTER ($starts::VARCHAR[] = [] OR activity IN $starts::VARCHAR[]) AS first_rank,
        max(end_rank) FILTER ($ends::VARCHAR[] = [] OR activity IN $ends::VARCHAR[]) AS last_rank
    FROM eligible
    GROUP BY case_id
)
SELECT eligible.*
FROM eligible JOIN spans USING (case_id)
WHERE first_rank <= last_rank AND first_rank <= end_rank AND start_rank <= last_rank
