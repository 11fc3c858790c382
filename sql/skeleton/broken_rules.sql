-- One row per order and rule between two activities that it breaks. Rules are looked up from the
-- activities that an order holds, so the work does not grow with the size of the skeleton.
WITH
-- A target that the log lacks has no number, and is missing from every order.
numbered AS (
    SELECT model_rules.*, a.activity_id AS source_id, b.activity_id AS target_id
    FROM model_rules
    JOIN alphabet AS a ON a.activity = source
    LEFT JOIN alphabet AS b ON b.activity = target
),
-- All the rules of a pair in one row, so that a sighting costs one look-up.
demands AS (
    SELECT
        source_id,
        target_id,
        bool_or(relation = 'response') AS response,
        bool_or(relation = 'precedence') AS precedence,
        bool_or(relation = 'not_response') AS not_response,
        bool_or(relation = 'not_precedence') AS not_precedence,
        bool_or(relation = 'not_coexistence') AS not_coexistence
    FROM numbered
    GROUP BY source_id, target_id
),
offences AS (
    SELECT
        order_id, source_id, target_id, "position",
        unnest([
            CASE WHEN response AND NOT is_followed THEN 'response' END,
            CASE WHEN precedence AND NOT is_preceded THEN 'precedence' END,
            CASE WHEN not_response AND is_followed THEN 'not_response' END,
            CASE WHEN not_precedence AND is_preceded THEN 'not_precedence' END,
            CASE WHEN not_coexistence THEN 'not_coexistence' END
        ]) AS relation
    FROM sightings
    JOIN demands USING (source_id, target_id)
    WHERE CASE WHEN is_followed THEN not_response ELSE response END
       OR CASE WHEN is_preceded THEN not_precedence ELSE precedence END
       OR not_coexistence
)
-- The target is there, in the wrong place.
SELECT
    order_id, relation, source, target, confidence, first."position",
    NULL::INTEGER AS source_count, NULL::INTEGER AS target_count
FROM (
    SELECT order_id, relation, source_id, target_id, min("position") AS "position"
    FROM offences
    WHERE relation IS NOT NULL
    GROUP BY order_id, relation, source_id, target_id
) AS first
JOIN numbered USING (relation, source_id, target_id)
UNION ALL
-- The target is missing, or there a different number of times.
SELECT
    a.order_id, relation, source, target, confidence,
    CASE
        WHEN b.occurrences IS NULL THEN a.first_position
        WHEN a.occurrences > b.occurrences THEN a.last_position
    END,
    a.occurrences, coalesce(b.occurrences, 0)
FROM presence AS a
JOIN numbered ON source_id = a.activity_id
LEFT JOIN presence AS b ON b.order_id = a.order_id AND b.activity_id = target_id
WHERE relation IN ('response', 'precedence', 'equivalence')
  AND (b.occurrences IS NULL OR relation = 'equivalence' AND a.occurrences <> b.occurrences)
