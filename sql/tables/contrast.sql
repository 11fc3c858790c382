-- One row per pattern: how the cases with it differ from those without it, in the measure or the
-- condition that `runs` names. This is association, not cause.
CREATE TABLE pattern_contrast (
    pattern_id INTEGER,  -- Joins to patterns.
    finding INTEGER,  -- From 1, for the patterns that each tell most beyond those before. Otherwise NULL.
    group_id INTEGER,  -- The finding that tells the same story, as by marking nearly the same cases.
    cases_with BIGINT,  -- How many cases have the pattern, of those with a value.
    cases_without BIGINT,  -- How many lack it.
    value_with DOUBLE,  -- The median of the measure, or the rate of the condition, with the pattern.
    value_without DOUBLE,  -- The same without it.
    effect DOUBLE,  -- Cliff's delta, from -1 to 1; for rates, their difference. NULL if a side is empty.
    effect_low DOUBLE,  -- The lower end of its 95% interval.
    effect_high DOUBLE,  -- The upper end.
    p_value DOUBLE,  -- Two-sided, by the Mann-Whitney test or, for rates, Fisher's exact test.
    q_value DOUBLE,  -- The p_value corrected for the number of patterns (Benjamini-Hochberg).
    inside_seconds DOUBLE  -- For a finding, the median time from start to end of one occurrence.
);
