-- Fills `order_violations` with what the open and the closed cases of each order break,
-- `order_obligations` with what the open ones may yet meet, and `order_conformance` with the verdicts.
--
-- Reads the skeleton in `model_activities` and `model_rules`, the forms of sentences in `wording`,
-- and what begin.sql makes.
CREATE OR REPLACE TEMP TABLE order_groups AS {{include variants/order_groups}};

CREATE OR REPLACE TEMP TABLE unmet AS
WITH broken AS (SELECT *, [source] AS sources, [coalesce(target, source)] AS targets FROM ({{include skeleton/violations}}))
SELECT unmet.* EXCLUDE (sources, targets), is_open
FROM ({{include skeleton/obligations}}) AS unmet JOIN order_groups USING (order_id);

INSERT INTO order_obligations BY NAME
SELECT order_id, relation, source, target, rule FROM ({{include skeleton/worded}}) WHERE is_open AND is_mendable;

INSERT INTO order_violations BY NAME
WITH broken AS NOT MATERIALIZED (FROM ({{include skeleton/worded}}) WHERE NOT (is_open AND is_mendable))
FROM ({{include skeleton/weighed}});

INSERT INTO order_conformance BY NAME
-- Summed as decimals, so that a score does not depend on the order of the rows.
WITH penalties AS (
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
