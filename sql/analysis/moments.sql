-- The starts and later ends of the instances of the `sampled_cases` (case_id, place), in order, but for $skipped.
-- `code` gives the number of an activity.
WITH instances AS (
    SELECT place, "position", {{code}}::INTEGER AS code, epoch_us(start_time) AS started, epoch_us(end_time) AS ended
    FROM activity_instances JOIN sampled_cases USING (case_id)
    WHERE activity NOT IN $skipped::VARCHAR[]
)
SELECT place, code, is_end, moment / 1e6 AS seconds
FROM (
    SELECT *, false AS is_end, started AS moment FROM instances
    UNION ALL
    SELECT *, true, ended FROM instances WHERE started < ended
)
ORDER BY place, moment, "position", is_end
