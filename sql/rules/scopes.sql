-- Begins a check of the user's rules: fills `order_conformance` as if none were broken, and makes
-- `scoped_cases` and the temporary tables that each kind of rule adds to.
--
-- Reads `kept_orders`, `chosen_cases` (scope_id, case_id) and the inputs of order_groups.sql.
INSERT INTO order_conformance BY NAME
SELECT order_id, is_open, fits, fits::INTEGER AS score
FROM ({{include variants/order_groups}}) LEFT JOIN (SELECT order_id, true AS fits FROM kept_orders) USING (order_id);

CREATE OR REPLACE TEMP TABLE scoped_cases AS
WITH kept AS (FROM ({{include variants/grouped_cases}}) SEMI JOIN kept_orders USING (order_id))
SELECT 0 AS scope_id, case_id, order_id, is_open FROM kept
UNION ALL
SELECT scope_id, case_id, order_id, is_open FROM kept JOIN chosen_cases USING (case_id);

-- A state is kept, broken, due or unjudged. A detail ends the sentence "..., but here".
CREATE OR REPLACE TEMP TABLE case_states (
    rule_id INTEGER, case_id VARCHAR, state VARCHAR, "position" INTEGER, due_time TIMESTAMPTZ, detail VARCHAR
);
-- Without what is kept.
CREATE OR REPLACE TEMP TABLE order_states (
    rule_id INTEGER, order_id INTEGER, is_open BOOLEAN, state VARCHAR, "position" INTEGER, detail VARCHAR
);
CREATE OR REPLACE TEMP TABLE loose_states (rule_id INTEGER, tie_id INTEGER, state VARCHAR);
-- Where a rule's state depends on the order of the tied instances.
CREATE OR REPLACE TEMP TABLE doubts (rule_id INTEGER, tie_id INTEGER);
