-- One row for the closed cases of each order, and one for its open ones: how well they align.
CREATE TABLE order_alignments (
    order_id INTEGER,  -- Joins to orders.
    is_open BOOLEAN,  -- Whether this is about the order's open cases, or its closed ones.
    cost INTEGER,  -- As in alignments.
    fitness DOUBLE,  -- As in alignments.
    reason VARCHAR  -- As in alignments.
);

-- One row per move in the alignment of the closed cases of an order, or of its open ones.
CREATE TABLE order_moves (
    order_id INTEGER,  -- Joins to orders.
    is_open BOOLEAN,  -- Whether this is about the order's open cases, or its closed ones.
    "position" INTEGER,  -- As in alignment_moves.
    kind VARCHAR,  -- As in alignment_moves.
    activity VARCHAR,  -- As in alignment_moves.
    instance_position INTEGER  -- Joins to position in order_instances. NULL for a model move.
);

-- One row per case, with how far it is from the last model given to `align`.
CREATE VIEW IF NOT EXISTS alignments AS
SELECT
    cases.case_id AS case_id,  -- The case; joins to cases.
    aligned.cost AS cost,  -- The fewest log and model moves that align it. NULL past the bound.
    aligned.fitness AS fitness,  -- 1 - cost / (its instances + the steps of the shortest run).
    aligned.reason AS reason  -- The bound that was reached, if cost or fitness is NULL.
FROM ({{include variants/grouped_cases}}) AS cases
JOIN order_alignments AS aligned USING (order_id, is_open);

-- One row per move in an optimal alignment of a case. The model's silent steps are left out.
CREATE VIEW IF NOT EXISTS alignment_moves AS
SELECT
    cases.case_id AS case_id,  -- The case; joins to cases.
    moves."position" AS "position",  -- Its place in the alignment, from 1.
    moves.kind AS kind,  -- sync if both do it, log if it is extra, model if the case skipped it.
    moves.activity AS activity,  -- What was done, or skipped.
    instance.instance_id AS instance_id  -- Joins to activity_instances. NULL for a model move.
FROM order_moves AS moves
JOIN ({{include variants/grouped_cases}}) AS cases USING (order_id, is_open)
LEFT JOIN activity_instances AS instance
    ON instance.case_id = cases.case_id COLLATE C AND instance."position" = moves.instance_position;
