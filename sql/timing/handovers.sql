-- Each pair of instances of which one directly follows the other, and whose resources differ. If the
-- two are the sides of a gap, `share` is their wait's part of it.
--
-- Reads `activity_instances`, `infixdb_instances` and `infixdb_slots`.
WITH
instances AS NOT MATERIALIZED (SELECT slot_id - "position" AS order_id, * FROM infixdb_slots),
shares AS (
    WITH infixdb_instances AS (SELECT slot_id, 1::DOUBLE AS gap_seconds FROM infixdb_slots)
    SELECT DISTINCT slot_id, seconds AS share FROM ({{include variants/waits}})
),
slots AS (FROM ({{include variants/directly_follows}}) LEFT JOIN shares USING (slot_id)),
done AS NOT MATERIALIZED (
    SELECT instance_id, resource COLLATE C AS resource, done.start_time, gap_seconds, slots.*
    FROM activity_instances AS done JOIN infixdb_instances USING (instance_id) JOIN slots USING (slot_id)
    WHERE resource IS NOT NULL
),
successors AS (
    SELECT resource, gap_after, instance_id - "position" + unnest(range(first_successor, last_successor + 1)) AS instance_id
    FROM done
)
SELECT
    x.resource AS source, y.resource AS target, instance_id - "position" AS case_key,
    y.start_time AS gap_end, gap_seconds, CASE WHEN x.gap_after = y.gap_before THEN share END AS share
FROM successors AS x JOIN done AS y USING (instance_id)
WHERE x.resource <> y.resource
