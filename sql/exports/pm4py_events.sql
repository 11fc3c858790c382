-- The activity instances as pm4py takes them. It needs times, so ranks stand in for missing ones.
-- A case without instances has one row, without an activity.
SELECT
    cases.case_id AS "case:concept:name",
    instance.activity AS "concept:name",
    coalesce(instance.start_time, to_timestamp(instance.start_rank)) AS start_timestamp,
    coalesce(instance.end_time, to_timestamp(instance.end_rank)) AS "time:timestamp",
    {{attributes}}
FROM activity_instances AS instance
JOIN events ON events.event_id = coalesce(instance.end_event_id, instance.start_event_id)
RIGHT JOIN cases ON cases.case_id = instance.case_id
ORDER BY
    instance.instance_id - instance."position",
    cases.case_id,
    instance.end_time,
    instance.end_rank,
    instance."position"
