-- The `workload` of each resource, with the activity that it does most.
SELECT resource, case_count, instance_count, active_seconds, activity_count, main_activity
FROM (
    SELECT
        resource, sum(instance_count)::BIGINT AS instance_count, sum(active_seconds) AS active_seconds, count(*) AS activity_count,
        first(activity ORDER BY instance_count DESC, activity) AS main_activity
    FROM workload
    GROUP BY resource
)
JOIN (SELECT resource, count(DISTINCT case_id) AS case_count FROM activity_instances GROUP BY resource) USING (resource)
WHERE contains(lower(resource), lower($search))
ORDER BY instance_count DESC, resource
