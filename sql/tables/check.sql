-- One row per checked order: the verdict that all cases with that order share.
CREATE TABLE order_conformance (
    order_id INTEGER,  -- Joins to orders.
    fits BOOLEAN,  -- As in conformance.
    score DOUBLE  -- As in conformance.
);

-- One row per rule that an order breaks: what all cases with that order have in common.
CREATE TABLE order_violations (
    order_id INTEGER,  -- Joins to orders.
    relation VARCHAR,  -- As in violations.
    source VARCHAR,  -- As in violations.
    target VARCHAR,  -- As in violations.
    "position" INTEGER,  -- The offending instance, if there is one; joins to order_instances.
    weight DOUBLE,  -- As in violations.
    rule VARCHAR,  -- As in violations.
    explanation VARCHAR  -- As in violations.
);

-- One row per case, with the verdict of the last check or classification.
CREATE VIEW conformance AS
SELECT
    cases.case_id AS case_id,  -- The case; joins to cases.
    verdict.fits AS fits,  -- Whether it fits. NULL if the skeleton's filter excludes it.
    verdict.score AS score  -- From 0 to 1; higher fits better.
FROM cases
JOIN order_conformance AS verdict ON verdict.order_id = cases.order_id;

-- One row per rule that a case breaks.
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
JOIN cases ON cases.order_id = broken.order_id
LEFT JOIN activity_instances AS offender
    ON offender.case_id = cases.case_id COLLATE C AND offender."position" = broken."position";
