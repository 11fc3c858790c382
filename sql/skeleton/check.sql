-- Fills `order_violations` with what the open and the closed cases of each order break,
-- `order_obligations` with what the open ones may yet meet, and `order_conformance` with the verdicts.
--
-- Reads the inputs of unmet.sql, and the forms of sentences in `wording`.

{{include skeleton/unmet}}

INSERT INTO order_obligations BY NAME
WITH options AS (SELECT $boundary::VARCHAR[] AS boundary)
SELECT order_id, relation, source, target, rule FROM ({{include skeleton/worded}}) WHERE is_obligation;

INSERT INTO order_violations BY NAME
WITH
options AS (SELECT $boundary::VARCHAR[] AS boundary),
broken AS NOT MATERIALIZED (FROM ({{include skeleton/worded}}) WHERE NOT is_obligation)
FROM ({{include skeleton/weighed}});

INSERT INTO order_conformance BY NAME
WITH
given AS (SELECT unnest($options)),
{{include skeleton/options}},
-- Summed as decimals, so that a score does not depend on the order of the rows.
penalties AS (
    SELECT order_id, is_open, sum(weight::DECIMAL(18, 15)) AS penalty FROM order_violations GROUP BY ALL
)
SELECT
    order_id,
    is_open,
    CASE WHEN is_kept THEN penalty IS NULL END AS fits,
    CASE WHEN is_kept THEN 1 / (1 + coalesce(penalty, 0)) END AS score
FROM order_groups
LEFT JOIN (SELECT order_id, true AS is_kept FROM kept_orders) USING (order_id)
LEFT JOIN penalties USING (order_id, is_open);
