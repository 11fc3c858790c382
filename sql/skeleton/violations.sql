-- One row per order and rule of a skeleton that it breaks.
--
-- Reads the skeleton in `model_activities` and `model_rules`, `traces`, and `options` without noise.
WITH
alphabet AS ({{include skeleton/alphabet}}),
instances AS ({{include skeleton/instances}}),
presence AS ({{include skeleton/presence}}),
boundaries AS (SELECT order_id, 1 AS boundary_id, start_rank, end_rank FROM instances WHERE is_boundary),
-- No order breaks a rule of this log's own skeleton, nor one that forbids what the log lacks.
-- That leaves few to apply, however large the skeleton is.
doubted AS (
    SELECT model_rules.*, a.activity_id AS source_id, b.activity_id AS target_id
    FROM model_rules
    JOIN alphabet AS a ON a.activity = source
    LEFT JOIN alphabet AS b ON b.activity = target
    ANTI JOIN ({{include skeleton/rules}}) AS own
        ON own.relation = model_rules.relation AND own.source_id = a.activity_id AND own.target_id = b.activity_id
    WHERE b.activity_id IS NOT NULL OR NOT starts_with(model_rules.relation, 'not_')
),
bounds AS (
    SELECT
        CASE WHEN max_allowed IS NULL THEN 'unknown_activity' ELSE 'max_count' END AS relation,
        activity AS source, activity_id AS source_id, max_allowed AS bound
    FROM alphabet LEFT JOIN model_activities USING (activity)
    UNION ALL BY NAME
    SELECT
        'min_count' AS relation, activity AS source, min_allowed AS bound, activity_id AS target_id,
        (SELECT activity_id FROM alphabet WHERE activity = '[start]') AS source_id
    FROM model_activities LEFT JOIN alphabet USING (activity)
    WHERE min_allowed > 0
),
rules AS MATERIALIZED (
    SELECT *, row_number() OVER () AS rule_id, (SELECT 1 FROM options WHERE len(options.boundary) > 0) AS boundary_id
    FROM (FROM doubted UNION ALL BY NAME SELECT *, 1 AS confidence FROM bounds)
),
broken AS (
    SELECT order_id, relation, source, target, confidence, bound, "position", is_cut_off, source_count, target_count
    FROM ({{include skeleton/breaches}}) JOIN rules USING (rule_id)
)
FROM broken
UNION ALL BY NAME
-- An equivalence is listed in both directions, also from an activity that is missing.
SELECT
    order_id, relation, found.target AS source, found.source AS target, confidence,
    found.target_count AS source_count, found.source_count AS target_count
FROM broken AS found
WHERE relation = 'equivalence' AND found.target_count = 0
