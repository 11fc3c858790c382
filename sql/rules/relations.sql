-- Adds to `order_states` the rules that a skeleton could hold, and fills `held_activities`.
--
-- Reads `own_rules`, `wording`, and the inputs of skeleton/unmet.sql.
{{include skeleton/unmet}}

INSERT INTO order_states BY NAME
WITH
-- Only the breach is wanted, which names no boundary.
options AS (SELECT []::VARCHAR[] AS boundary),
-- Each rule as the skeleton's check reports it.
reported AS (
    SELECT rule_id, relation, source, target, NULL AS bound FROM own_rules WHERE relation <> 'count'
    UNION ALL
    SELECT rule_id, unnest(['min_count', 'max_count']), source, NULL, unnest([min, max])
    FROM own_rules
    WHERE relation = 'count'
)
SELECT DISTINCT ON (rule_id, order_id, is_open)
    rule_id, order_id, is_open, "position",
    if(is_obligation, 'due', 'broken') AS state,
    CASE
        WHEN unmet.relation = 'unknown_activity' THEN unmet.source || ' occurs ' || times[2]
        WHEN unmet.relation <> 'equivalence' AND target_count = 0 THEN 'there is no ' || unmet.target
        ELSE breach
    END AS detail
FROM ({{include skeleton/worded}}) AS unmet
JOIN reported ON reported.relation = unmet.relation
    AND reported.source IS NOT DISTINCT FROM if(unmet.relation = 'unknown_activity', NULL, unmet.source)
    AND reported.target IS NOT DISTINCT FROM unmet.target
    AND reported.bound IS NOT DISTINCT FROM unmet.bound
ORDER BY rule_id, order_id, is_open, "position";

INSERT INTO held_activities
WITH
given AS (SELECT unnest($options)),
{{include skeleton/options}},
options AS (FROM asked),
{{include skeleton/traces}}
SELECT DISTINCT order_id, activity
FROM split_instances
WHERE activity IN (SELECT source FROM model_rules UNION SELECT target FROM model_rules);
