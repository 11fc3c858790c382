-- One row per pattern, with whether the last model given to `fit` can perform it.
CREATE TABLE pattern_fit (
    pattern_id INTEGER,  -- Joins to patterns.
    fits BOOLEAN,  -- Whether each of its orderings is part of a complete run. NULL if undecided.
    reason VARCHAR  -- What the model lacks, or the bound that was reached. NULL if it fits.
);
