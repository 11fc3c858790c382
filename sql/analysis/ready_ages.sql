-- The seconds from the start of each case until its first instance of each of $activities was ready.
SELECT case_id, activity, epoch(min(instance.start_time)) - epoch(any_value(cases.start_time))
    - coalesce(arg_min_null(gap_seconds, "position"), 0) AS age
FROM activity_instances AS instance
JOIN (SELECT instance_id, gap_seconds FROM infixdb_instances) USING (instance_id)
JOIN cases USING (case_id)
WHERE activity IN $activities::VARCHAR[]
GROUP BY case_id, activity
