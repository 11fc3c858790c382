-- One row per order and rule that it breaks, with the offending instance's position if there is one.
-- The skeleton's check, the user's rules and `classify` all judge by this. An activity_id may stand for
-- a set of activities. A rule is about the orders that hold its source, so that of `min_count` is [start].
--
-- Reads `rules` (rule_id, relation, source_id, target_id, boundary_id, bound), `instances`, `presence`
-- and `boundaries`.
WITH
-- The filters make the planner expect few of these, so that it hashes them and streams the many meetings.
sought AS NOT MATERIALIZED (
    SELECT order_id, activity_id AS target_id, occurrences AS target_count, first_end, last_start
    FROM presence
    WHERE activity_id IN (SELECT target_id FROM rules) AND occurrences > 0
),
meetings AS NOT MATERIALIZED (
    SELECT
        order_id, rule_id, target_id, boundary_id, "position", start_rank, end_rank,
        sought.first_end, sought.last_start, target_count, looks_ahead, is_required
    FROM instances
    JOIN (
        SELECT *, suffix(relation, 'response') AS looks_ahead, NOT starts_with(relation, 'not_') AS is_required
        FROM rules
        WHERE relation IN ('response', 'precedence', 'not_response', 'not_precedence')
    ) ON source_id = instances.activity_id
    LEFT JOIN sought USING (order_id, target_id)
    WHERE is_required OR target_count > 0
),
counts AS (
    SELECT
        order_id, rule_id, relation, bound, first_position, last_position,
        occurrences AS source_count, coalesce(sought.target_count, 0) AS target_count
    FROM presence AS source
    JOIN (FROM rules WHERE relation NOT IN ('response', 'precedence', 'not_response', 'not_precedence'))
        ON source_id = source.activity_id
    LEFT JOIN sought USING (order_id, target_id)
)
SELECT
    order_id, rule_id, min("position") AS "position", bool_or(is_cut_off) AS is_cut_off,
    NULL::INTEGER AS source_count, coalesce(any_value(target_count), 0) AS target_count
FROM ({{include skeleton/sightings}})
WHERE is_required <> CASE WHEN looks_ahead THEN is_followed ELSE is_preceded END
GROUP BY order_id, rule_id
UNION ALL
SELECT
    order_id, rule_id,
    CASE
        WHEN relation = 'max_count' THEN last_position
        WHEN relation <> 'equivalence' OR target_count = 0 THEN first_position
        WHEN source_count > target_count THEN last_position
    END,
    false, source_count, target_count
FROM counts
WHERE CASE relation
    WHEN 'equivalence' THEN source_count <> target_count
    WHEN 'not_coexistence' THEN target_count > 0
    WHEN 'responded_existence' THEN target_count = 0
    WHEN 'min_count' THEN target_count < bound
    WHEN 'max_count' THEN source_count > bound
    WHEN 'unknown_activity' THEN true
END
