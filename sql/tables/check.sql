-- One row for the closed cases of each checked order, and one for its open ones: their verdict.
CREATE TABLE order_conformance (
    order_id INTEGER,  -- Joins to orders.
    is_open BOOLEAN,  -- Whether this is about the order's open cases, or its closed ones.
    fits BOOLEAN,  -- As in conformance.
    score DOUBLE  -- As in conformance.
);

-- One row per rule that the closed cases of an order break, or its open ones.
CREATE TABLE order_violations (
    order_id INTEGER,  -- Joins to orders.
    is_open BOOLEAN,  -- Whether this is about the order's open cases, or its closed ones.
    relation VARCHAR,  -- As in violations.
    source VARCHAR,  -- As in violations.
    target VARCHAR,  -- As in violations.
    "position" INTEGER,  -- The offending instance, if there is one; joins to order_instances.
    weight DOUBLE,  -- As in violations.
    rule VARCHAR,  -- As in violations.
    explanation VARCHAR  -- As in violations.
);

-- One row per rule that the open cases of an order have yet to meet.
CREATE TABLE order_obligations (
    order_id INTEGER,  -- Joins to orders.
    relation VARCHAR,  -- As in obligations.
    source VARCHAR,  -- As in obligations.
    target VARCHAR,  -- As in obligations.
    rule VARCHAR  -- As in obligations.
);

-- One row per rule of your own in the last check, with how its cases fared. Empty after a check
-- against a skeleton.
CREATE TABLE checked_rules (
    rule_id INTEGER,  -- Its place in the file, from 1.
    rule VARCHAR,  -- Its name; joins to violations and obligations.
    relation VARCHAR,  -- The kind of rule, such as deadline.
    source VARCHAR,  -- The activity that the rule is about, if it has one. A list is written a or b.
    target VARCHAR,  -- The rule's other activity, if it has one.
    meaning VARCHAR,  -- The rule in words, without its condition on cases.
    applied_count BIGINT,  -- How many cases meet its condition, and hold what it is about.
    broken_count BIGINT,  -- How many of those break it.
    due_count BIGINT,  -- How many are open, and may yet meet it.
    unjudged_count BIGINT  -- How many could not be judged, for a tie or an attribute without a value.
);

-- One row per case and rule of your own that it is not known to keep.
CREATE TABLE case_findings (
    case_id VARCHAR,  -- The case; joins to cases.
    rule_id INTEGER,  -- Joins to checked_rules.
    state VARCHAR,  -- broken, due or unjudged.
    "position" INTEGER,  -- The offending instance, if there is one; joins to activity_instances.
    due_time TIMESTAMPTZ,  -- As in obligations.
    explanation VARCHAR  -- As in violations.
);

-- One row per obligation with a deadline, once `predict` has run.
CREATE TABLE infixdb_miss_chances (
    case_id VARCHAR,  -- The case; joins to cases.
    rule VARCHAR,  -- As in obligations.
    miss_chance DOUBLE,  -- As in obligations.
    seconds_left DOUBLE,  -- The time from the log's last time to the deadline.
    reason VARCHAR  -- What does most to make the chance high or low.
);

-- One row per case, with the verdict of the last check or classification.
CREATE VIEW conformance AS
SELECT
    cases.case_id AS case_id,  -- The case; joins to cases.
    verdict.fits AND own.broken IS NULL AS fits,  -- Whether it fits. NULL if the skeleton's filter excludes it.
    verdict.score / (1 + coalesce(own.broken, 0)) AS score  -- From 0 to 1; higher fits better.
FROM ({{include variants/grouped_cases}}) AS cases
JOIN order_conformance AS verdict USING (order_id, is_open)
LEFT JOIN (
    SELECT case_id COLLATE C AS case_id, count(*) AS broken FROM case_findings WHERE state = 'broken' GROUP BY 1
) AS own ON own.case_id = cases.case_id COLLATE C;

-- One row per rule that a case breaks in the last check. An open case breaks only what no later event can mend.
CREATE VIEW violations AS
WITH broken_rules AS ({{include checks/broken}})
SELECT
    broken.case_id AS case_id,  -- The case; joins to cases.
    broken.relation AS relation,  -- The kind of rule, such as response or max_count.
    broken.source AS source,  -- The activity that the rule is about.
    broken.target AS target,  -- The rule's other activity, if it has one.
    broken.instance_id AS instance_id,  -- The offending instance. NULL if one is missing.
    broken.weight AS weight,  -- How much it counts: 0 if another row counts for it.
    broken.rule AS rule,  -- The rule in words, which are the same for every case, or the name of your own.
    broken.explanation AS explanation  -- A sentence on how this case breaks it.
FROM ({{include checks/violations}}) AS broken;

-- One row per rule that an open case has yet to meet, and that later events could satisfy.
CREATE VIEW IF NOT EXISTS obligations AS
WITH unmet AS (
    SELECT case_id, relation, source, target, rule, NULL::TIMESTAMPTZ AS due_time
    FROM order_obligations JOIN ({{include variants/grouped_cases}}) USING (order_id)
    WHERE is_open
    UNION ALL
    SELECT case_id, relation, source, target, rule, due_time
    FROM case_findings JOIN checked_rules USING (rule_id)
    WHERE state = 'due'
)
SELECT
    unmet.case_id AS case_id,  -- The case; joins to cases.
    unmet.relation AS relation,  -- The kind of rule, such as response or min_count.
    unmet.source AS source,  -- The activity that the rule is about.
    unmet.target AS target,  -- The rule's other activity, if it has one.
    unmet.rule AS rule,  -- The rule in words, as in violations.
    unmet.due_time AS due_time,  -- By when it has to be met. NULL for a rule without a deadline.
    chance.miss_chance AS miss_chance  -- The chance that it is not met by then, once `predict` has run.
FROM unmet
LEFT JOIN (FROM infixdb_miss_chances WHERE EXISTS (FROM runs WHERE step = 'predict')) AS chance
    ON chance.case_id = unmet.case_id COLLATE C AND chance.rule = unmet.rule COLLATE C;
