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

-- One row per case, with the verdict of the last check or classification.
CREATE VIEW conformance AS
SELECT
    cases.case_id AS case_id,  -- The case; joins to cases.
    verdict.fits AS fits,  -- Whether it fits. NULL if the skeleton's filter excludes it.
    verdict.score AS score  -- From 0 to 1; higher fits better.
FROM ({{include variants/grouped_cases}}) AS cases
JOIN order_conformance AS verdict USING (order_id, is_open);

-- One row per rule that a case breaks. An open case breaks only what no later event can mend.
CREATE VIEW violations AS
SELECT
    cases.case_id AS case_id,  -- The case; joins to cases.
    broken.relation AS relation,  -- The kind of rule, such as response or max_count.
    broken.source AS source,  -- The activity that the rule is about.
    broken.target AS target,  -- The rule's other activity, if it has one.
    offender.instance_id AS instance_id,  -- The offending instance. NULL if one is missing.
    broken.weight AS weight,  -- What it costs the score: 0 if another row counts for it.
    broken.rule AS rule,  -- The rule in words, which are the same for every case.
    broken.explanation AS explanation  -- A sentence on how this case breaks it.
FROM order_violations AS broken
JOIN ({{include variants/grouped_cases}}) AS cases USING (order_id, is_open)
LEFT JOIN activity_instances AS offender
    ON offender.case_id = cases.case_id COLLATE C AND offender."position" = broken."position";

-- One row per rule that an open case has yet to meet, and that later events could satisfy.
CREATE VIEW IF NOT EXISTS obligations AS
SELECT
    cases.case_id AS case_id,  -- The case; joins to cases.
    unmet.relation AS relation,  -- The kind of rule, such as response or min_count.
    unmet.source AS source,  -- The activity that the rule is about.
    unmet.target AS target,  -- The rule's other activity, if it has one.
    unmet.rule AS rule,  -- The rule in words, as in violations.
    NULL::TIMESTAMPTZ AS due_time  -- By when it has to be met. NULL for a rule without a deadline.
FROM order_obligations AS unmet
JOIN ({{include variants/grouped_cases}}) AS cases USING (order_id)
WHERE cases.is_open;
