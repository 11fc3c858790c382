-- One row per stored process model. A model stays as it is when the log changes.
CREATE TABLE models (
    name VARCHAR,  -- What grow, fit and align call it.
    tree VARCHAR,  -- The process tree as JSON, such as ["->", "a", ["X", "b", null]].
    net VARCHAR,  -- Not used: always NULL.
    method VARCHAR,  -- How it began: the method of discover, or imported.
    settings VARCHAR,  -- The options of discover, and what it settled on, as JSON.
    grown_by VARCHAR[],  -- The variants and patterns that grow has added, as text, in order.
    fitness DOUBLE,  -- As align gives it, on the log as it was when the model last changed.
    "precision" DOUBLE,  -- Likewise.
    fitting_share DOUBLE  -- Likewise: the share of cases that align without a deviation.
);
