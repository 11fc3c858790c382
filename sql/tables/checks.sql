-- One row per check and rule that the cases of an order break, or that one case does.
CREATE TABLE infixdb_broken_rules (
    check_name VARCHAR,  -- Joins to checks.
    order_id INTEGER,  -- As in order_violations. NULL if this is about one case.
    is_open BOOLEAN,  -- As in order_violations.
    case_id VARCHAR,  -- That one case.
    relation VARCHAR,  -- As in violations.
    source VARCHAR,  -- As in violations.
    target VARCHAR,  -- As in violations.
    "position" INTEGER,  -- As in order_violations.
    weight DOUBLE,  -- As in violations.
    rule VARCHAR,  -- As in violations.
    explanation VARCHAR  -- As in violations.
);

-- One row per stored check or classification.
CREATE VIEW IF NOT EXISTS checks AS
SELECT
    options ->> 'name' AS check_name,  -- Its name.
    CASE
        WHEN command = 'classify' THEN command WHEN (options ->> 'rules') IS NULL THEN 'skeleton' ELSE 'rules'
    END AS checked_by,  -- What it judges by: rules, skeleton or classify.
    (settings ->> 'unfit_count')::BIGINT AS unfit_count,  -- How many cases do not fit.
    step = 'check' AS is_last,  -- Whether conformance, violations and obligations show this one.
    stale_reason IS NOT NULL AS is_stale,  -- Whether it has yet to run again, and has no results.
    runs.run_at AS run_at  -- When it last ran, or became stale.
FROM runs
WHERE command IN ('check', 'classify');

-- One row per rule that a case breaks, in any of the stored checks.
CREATE VIEW IF NOT EXISTS check_violations AS
WITH broken_rules AS (FROM infixdb_broken_rules)
SELECT
    broken.check_name AS check_name,  -- Joins to checks.
    broken.case_id AS case_id,  -- The case; joins to cases.
    broken.relation AS relation,  -- As in violations.
    broken.source AS source,  -- As in violations.
    broken.target AS target,  -- As in violations.
    broken.instance_id AS instance_id,  -- As in violations.
    broken.weight AS weight,  -- As in violations.
    broken.rule AS rule,  -- As in violations.
    broken.explanation AS explanation  -- As in violations.
FROM ({{include checks/violations}}) AS broken;
