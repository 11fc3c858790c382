-- Fills `order_conformance` with the verdicts.
--
-- Reads `order_violations`, and the inputs of options.sql.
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
