-- One row per activity, pattern, rule or wait: how the closed cases of this log differ from those
-- of the log that `runs` names.
CREATE TABLE differences (
    finding INTEGER,  -- Its rank, if it tells something of its own. Otherwise NULL.
    group_id INTEGER,  -- The finding that tells the same story, or explains most of its difference.
    kind VARCHAR,  -- activity, pattern, rule, wait, or duration (the time that an activity takes).
    item VARCHAR,  -- What is compared, as text.
    cases BIGINT,  -- How many cases of this log it applies to.
    cases_against BIGINT,  -- How many of the other.
    value DOUBLE,  -- The share of those that have it, or keep the rule; for times, the mean seconds per case.
    value_against DOUBLE,  -- The same in the other log.
    effect DOUBLE,  -- From -1 to 1: the difference of the shares or, for times, Cliff's delta.
    effect_low DOUBLE,  -- The lower end of its 95% interval.
    effect_high DOUBLE,  -- The upper end.
    p_value DOUBLE,  -- Two-sided, by Fisher's exact test or, for times, the Mann-Whitney test.
    q_value DOUBLE  -- The p_value corrected for all that was tested (Benjamini-Hochberg).
);
