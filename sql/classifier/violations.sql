-- Store what is broken, given the `breaches` of the `wordings` of rules, and the `known` activities.
CREATE OR REPLACE TEMP TABLE judged_groups AS SELECT order_id, is_open FROM ({{include variants/order_groups}});

INSERT INTO order_obligations BY NAME
SELECT order_id, relation, source, target, rule
FROM breaches JOIN wordings USING (rule_id) JOIN judged_groups USING (order_id)
WHERE is_open AND is_mendable;

INSERT INTO order_violations BY NAME
SELECT * EXCLUDE (rule_id, is_mendable)
FROM breaches JOIN wordings USING (rule_id) JOIN judged_groups USING (order_id)
WHERE NOT (is_open AND is_mendable)
UNION ALL BY NAME
SELECT
    order_id,
    is_open,
    'unknown_activity' AS relation,
    activity AS source,
    min("position") AS "position",
    1 AS weight,
    activity || ' never occurs' AS rule,
    rule || ', but here it does.' AS explanation
FROM order_instances
JOIN judged_groups USING (order_id)
ANTI JOIN known USING (activity)
GROUP BY order_id, is_open, activity;
