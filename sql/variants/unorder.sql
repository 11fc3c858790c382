-- Removes the instances of the `source_cases`, which are to be ordered again, and of the `removed_events`.
CREATE TEMP TABLE outdated_instances AS
SELECT instance_id
FROM infixdb_instances
WHERE event_id IN (
    SELECT event_id FROM events SEMI JOIN source_cases USING (case_id) UNION ALL SELECT event_id FROM removed_events
);

DELETE FROM infixdb_instances WHERE instance_id IN (FROM outdated_instances);
DELETE FROM infixdb_pauses WHERE instance_id IN (FROM outdated_instances);
DELETE FROM infixdb_slots WHERE slot_id NOT IN (SELECT DISTINCT slot_id FROM infixdb_instances);
