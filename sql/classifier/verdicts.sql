-- Store the verdicts, given the `breaches` of the `wordings` of rules, and the `known` activities.
INSERT INTO order_violations BY NAME
SELECT * EXCLUDE (rule_id) FROM breaches JOIN wordings USING (rule_id)
UNION ALL BY NAME
SELECT
    order_id,
    'unknown_activity' AS relation,
    activity AS source,
    min("position") AS "position",
    1 AS weight,
    activity || ' never occurs' AS rule,
    rule || ', but here it does.' AS explanation
FROM order_instances
ANTI JOIN known USING (activity)
GROUP BY order_id, activity;

INSERT INTO order_conformance BY NAME
SELECT
    order_id,
    count(weight) = 0 AS fits,
    -- Summed as decimals, so that a score does not depend on the order of the rows.
    1 / (1 + coalesce(sum(weight::DECIMAL(18, 15)), 0)) AS score
FROM orders
LEFT JOIN order_violations USING (order_id)
GROUP BY order_id;
