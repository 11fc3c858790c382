-- The waits. The length of a gap is shared equally among the pairs of an instance before it and one
-- after it, which gaps.sql has marked. Each wait has the columns of the instance that ends it.
--
-- Reads `infixdb_slots` and `infixdb_instances`.
WITH
shares AS (
    SELECT gap_id, befores * afters AS pairs
    FROM (SELECT gap_after AS gap_id, count(*) AS befores FROM infixdb_slots GROUP BY gap_after)
    JOIN (SELECT gap_before AS gap_id, count(*) AS afters FROM infixdb_slots GROUP BY gap_before) USING (gap_id)
),
pairs AS (
    SELECT y.slot_id, x.activity AS source, y.activity AS target, pairs
    FROM infixdb_slots AS x
    JOIN infixdb_slots AS y ON x.gap_after = y.gap_before
    JOIN shares ON gap_id = y.gap_before
)
SELECT instance.*, source, target, gap_seconds / pairs AS seconds
FROM infixdb_instances AS instance JOIN pairs USING (slot_id)
WHERE gap_seconds IS NOT NULL
