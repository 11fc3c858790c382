-- The `set_rules` that each of the `traces` does not meet, and whether it still could.
--
-- Also reads `barriers` and `options`.
WITH broken AS (FROM ({{include skeleton/set_breaches}}) JOIN set_rules USING (rule_id))
FROM ({{include skeleton/obligations}})
