-- Takes the suspended time out of the instances that come from `events`.
UPDATE activity_instances
SET active_seconds = suspended.active_seconds
FROM ({{include variants/suspensions}}) AS suspended
WHERE suspended.instance_id = activity_instances.instance_id
