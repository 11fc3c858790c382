-- Stores what each order breaks, or has yet to meet.
--
-- Reads the `known` activities with their codes, and `set_rules` between codes. A breach of one is excused
-- if its source or target occurs fewer `times`, or if one of its `witnesses` occurs often enough.
CREATE OR REPLACE TEMP TABLE order_groups AS {{include variants/order_groups}};

CREATE OR REPLACE TEMP TABLE broken_rules AS
WITH
traces AS NOT MATERIALIZED (
    SELECT order_id, "position", start_rank, end_rank, code AS activity FROM order_instances JOIN known USING (activity)
    UNION ALL
    SELECT order_id, NULL, rank, rank, code FROM orders, (VALUES ($start, 0), ($end, 2000000000)) AS artificial (code, rank)
),
barriers AS NOT MATERIALIZED (FROM traces),
counts AS (SELECT order_id, histogram(activity) AS occurrences FROM traces GROUP BY order_id)
SELECT order_id, rule_id, "position"
FROM ({{include skeleton/set_breaches}}) JOIN set_rules USING (rule_id) JOIN counts USING (order_id)
WHERE (source_count < times[1] OR target_count < times[2]) IS NOT true
  AND list_bool_or(list_transform(
      witnesses, lambda witness: occurrences[witness.activity] >= coalesce(witness.times, source_count)
  )) IS NOT true;

INSERT INTO order_obligations BY NAME
SELECT order_id, relation, source, target, rule
FROM broken_rules JOIN wordings USING (rule_id) JOIN order_groups USING (order_id)
WHERE is_open AND is_mendable;

INSERT INTO order_violations BY NAME
SELECT * EXCLUDE (rule_id, is_mendable, case_count)
FROM broken_rules JOIN wordings USING (rule_id) JOIN order_groups USING (order_id)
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
JOIN order_groups USING (order_id)
ANTI JOIN known USING (activity)
GROUP BY order_id, is_open, activity;
