-- Stores the pauses of the instances after $instances_before.
INSERT INTO infixdb_pauses
WITH activity_instances AS NOT MATERIALIZED (FROM activity_instances WHERE instance_id > $instances_before)
FROM ({{include variants/suspensions}})
