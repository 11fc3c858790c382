-- One row per order and rule of a skeleton that it breaks. Rules are looked up from the activities
-- that an order holds, so the work does not grow with the size of the skeleton.
--
-- Reads the skeleton in `model_activities` and `model_rules`, and the stages of options.sql and
-- traces.sql.
WITH
{{include skeleton/faults}},
-- The rules that some order may break. A target that the log lacks has no number, and is missing from every order.
doubted AS MATERIALIZED (
    SELECT model_rules.*, kind, a.activity_id AS source_id, b.activity_id AS target_id, a.activity_id * 2048 + b.activity_id AS pair
    FROM model_rules
    JOIN kinds USING (relation)
    JOIN alphabet AS a ON a.activity = source
    LEFT JOIN alphabet AS b ON b.activity = target
    LEFT JOIN faults ON faults.source_id = a.activity_id AND faults.target_id = b.activity_id
    WHERE (coalesce(bits, 1 | 4 | 32) /* with boundary */ | (SELECT 15 * (len(options.boundary) > 0)::INTEGER FROM options) /* end */) & kind > 0
),
watched AS (FROM instances WHERE activity_id IN (SELECT source_id FROM doubted)),
-- The sightings that break each rule, so that finding them all is one equality join. Its key is
-- one small number, which can index an array.
offences AS MATERIALIZED (
    SELECT kind, pair * 4 + is_followed * 2 + is_preceded AS offence
    FROM doubted, (VALUES (0, 0), (0, 1), (1, 0), (1, 1)) AS seen (is_followed, is_preceded)
    WHERE kind IN (1 + is_followed, 4 + 4 * is_preceded, 16)
),
-- Materialized, or the planner groups all sightings before it finds the few that offend. Distinct
-- keys let it join without hashing.
offenders AS MATERIALIZED (
    SELECT order_id, pair, "position", end_rank, offence
    FROM ({{include skeleton/sightings}})
    JOIN (SELECT DISTINCT offence FROM offences) ON offence = pair * 4 + is_followed::INTEGER * 2 + is_preceded::INTEGER
),
-- The rules between two activities.
broken_rules AS (
    -- The target is there, in the wrong place.
    SELECT
        order_id, relation, source, target, confidence, "position", offence_end,
        NULL::INTEGER AS source_count, NULL::INTEGER AS target_count
    FROM (
        SELECT order_id, pair, kind, min("position") AS "position", min(end_rank) AS offence_end
        FROM offenders JOIN offences USING (offence)
        GROUP BY order_id, pair, kind
    )
    JOIN doubted USING (pair, kind)
    UNION ALL
    -- The target is missing, or there a different number of times.
    SELECT
        a.order_id, relation, source, target, confidence,
        CASE
            WHEN b.occurrences IS NULL THEN a.first_position
            WHEN a.occurrences > b.occurrences THEN a.last_position
        END,
        a.first_end,
        a.occurrences, coalesce(b.occurrences, 0)
    FROM presence AS a
    JOIN doubted ON source_id = a.activity_id
    LEFT JOIN presence AS b ON b.order_id = a.order_id AND b.activity_id = target_id
    WHERE relation IN ('response', 'precedence', 'equivalence')
      AND (b.occurrences IS NULL OR relation = 'equivalence' AND a.occurrences <> b.occurrences)
),
-- One row per order and activity that it holds too often, too seldom, or against all experience.
broken_counts AS (
    SELECT
        order_id,
        CASE WHEN max_allowed IS NULL THEN 'unknown_activity' ELSE 'max_count' END AS relation,
        activity AS source,
        CASE WHEN max_allowed IS NULL THEN first_position ELSE last_position END AS "position",
        occurrences AS source_count,
        max_allowed AS bound
    FROM presence
    JOIN alphabet USING (activity_id)
    LEFT JOIN model_activities USING (activity)
    WHERE occurrences > coalesce(max_allowed, 0)
    UNION ALL
    SELECT order_id, 'min_count', activity, NULL, coalesce(occurrences, 0), min_allowed
    FROM kept_orders
    CROSS JOIN (
        SELECT activity, activity_id, min_allowed
        FROM model_activities
        LEFT JOIN alphabet USING (activity)
        WHERE min_allowed > 0
    )
    LEFT JOIN presence USING (order_id, activity_id)
    WHERE coalesce(occurrences, 0) < min_allowed
)
FROM broken_rules
UNION ALL BY NAME
-- An equivalence is listed in both directions, also from an activity that is missing.
SELECT
    order_id, relation, found.target AS source, found.source AS target, confidence,
    found.target_count AS source_count, found.source_count AS target_count
FROM broken_rules AS found
WHERE relation = 'equivalence' AND found.target_count = 0
UNION ALL BY NAME
SELECT *, 1 AS confidence FROM broken_counts
