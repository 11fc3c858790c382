-- Makes the temporary table `unmet`: the rules that the open and the closed cases of each order
-- break or have yet to meet. Unless $named is NULL, it sees only those activities, less quotes.
--
-- Reads the inputs of options.sql, and the skeleton in `model_activities` and `model_rules`.

CREATE OR REPLACE TEMP TABLE unmet AS
WITH
order_instances AS NOT MATERIALIZED (
    FROM order_instances
    WHERE $named::VARCHAR[] IS NULL OR list_contains($named::VARCHAR[], replace(activity, '"', ''))
),
given AS (SELECT unnest($options)),
{{include skeleton/options}},
options AS (FROM asked),
{{include skeleton/traces}},
broken AS ({{include skeleton/violations}})
SELECT * EXCLUDE (is_mendable, case_count), is_open AND is_mendable AS is_obligation
FROM ({{include skeleton/mendable}})
JOIN order_groups USING (order_id);
