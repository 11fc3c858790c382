-- breaches.sql for rules between sets of activities. A set counts as one activity with the instances of all.
--
-- Reads `set_rules` (rule_id, relation, bound, and the lists sources, targets and boundary, or NULL),
-- `traces`, and `barriers`, the instances that a boundary may name. Both have order_id, activity and ranks.
WITH
sets AS MATERIALIZED (
    SELECT activities, row_number() OVER ()::INTEGER AS set_id
    FROM (SELECT DISTINCT unnest([sources, targets, boundary]) AS activities FROM set_rules)
),
members AS (SELECT set_id, unnest(activities) AS activity FROM sets),
rules AS (
    SELECT rule_id, relation, bound, source.set_id AS source_id, target.set_id AS target_id, limits.set_id AS boundary_id
    FROM set_rules
    JOIN sets AS source ON source.activities = sources
    LEFT JOIN sets AS target ON target.activities = targets
    LEFT JOIN sets AS limits ON limits.activities = boundary
),
instances AS (
    SELECT order_id, set_id AS activity_id, "position", start_rank, end_rank
    FROM traces JOIN members USING (activity)
    WHERE set_id IN (SELECT unnest([source_id, target_id]) FROM rules)
),
boundaries AS (
    SELECT order_id, set_id AS boundary_id, start_rank, end_rank
    FROM barriers JOIN members USING (activity)
    WHERE set_id IN (SELECT boundary_id FROM rules)
),
presence AS ({{include skeleton/presence}})
FROM ({{include skeleton/breaches}})
