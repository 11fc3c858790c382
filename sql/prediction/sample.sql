-- The cases to learn from, up to $instances of their instances. A hash of the name chooses them, so
-- that the order in which the events arrived does not matter.
--
-- Reads `cases`.
SELECT case_id
FROM (SELECT case_id, instance_count, hash(case_id) AS lot FROM cases WHERE end_time IS NOT NULL ORDER BY lot, case_id LIMIT $instances)
QUALIFY sum(instance_count) OVER (ORDER BY lot, case_id) - instance_count < $instances
