-- One row per pattern: how the closed cases with it differ from like cases without it, in the measure or
-- the condition that `runs` names. It is matched in the stretch that was asked about, and without the symptoms.
CREATE TABLE pattern_contrast (
    pattern_id INTEGER,  -- Joins to patterns.
    finding INTEGER,  -- Its rank, if it is one of the findings. Otherwise NULL.
    group_id INTEGER,  -- The finding that tells the same story, or explains most of its difference.
    cases_with BIGINT,  -- How many cases have the pattern, of the closed ones with a value.
    cases_without BIGINT,  -- How many lack it.
    value_with DOUBLE,  -- The median of the measure, or the rate of the condition, with the pattern.
    value_without DOUBLE,  -- The same without it, weighted to the same mix of outcomes and periods.
    effect DOUBLE,  -- Cliff's delta, from -1 to 1; for rates, their difference. NULL if nothing compares.
    effect_low DOUBLE,  -- The lower end of its 95% interval.
    effect_high DOUBLE,  -- The upper end.
    p_value DOUBLE,  -- Two-sided, by the Mann-Whitney test or, for rates, Fisher's exact test.
    q_value DOUBLE,  -- The p_value corrected for all that was tested (Benjamini-Hochberg).
    inside_seconds DOUBLE,  -- For a finding, the median time from start to end of one occurrence.
    added DOUBLE,  -- The mean of the measure with the pattern, less that without. Negative for a saving.
    added_total DOUBLE,  -- The same, summed over the compared cases with it.
    outcome VARCHAR  -- The one outcome that the figures are for, if they do not hold for all.
);

-- One row per pattern, activity, repeat, attribute or resource that tells something of its own, by falling
-- cost. Amounts are in the unit of the measure: seconds for durations, a share for a condition.
CREATE TABLE IF NOT EXISTS findings (
    finding INTEGER,  -- Its rank, from 1.
    kind VARCHAR,  -- pattern, activity, repeat, attribute or resource.
    item VARCHAR,  -- What marks the cases, as text.
    pattern_id INTEGER,  -- For a stored pattern; joins to patterns.
    outcomes VARCHAR,  -- The outcomes within which cases were compared. NULL if there is but one.
    cases_with BIGINT,  -- How many cases with it were compared.
    cases_without BIGINT,  -- How many without it.
    value_with DOUBLE,  -- The median of the measure, or the rate of the condition, with it.
    value_without DOUBLE,  -- The same without it, weighted to the same mix of outcomes and periods.
    added DOUBLE,  -- The mean with it, less that without. Negative for a saving.
    added_low DOUBLE,  -- The lower end of its 95% interval.
    added_high DOUBLE,  -- The upper end.
    added_total DOUBLE,  -- added times cases_with. Findings overlap, so do not sum these.
    q_value DOUBLE,  -- As in pattern_contrast.
    similar_count INTEGER,  -- How many other items tell the same story.
    place VARCHAR,  -- The wait or activity that holds most of a difference in duration.
    place_seconds DOUBLE,  -- How much of it, per case.
    added_per_round DOUBLE  -- For a repeat, added_total over the instances after each case's first.
);

-- One row per activity that comes to a case because it is late already, such as a reminder. It is in no finding.
CREATE TABLE IF NOT EXISTS symptoms (
    activity VARCHAR,  -- Its name.
    case_count BIGINT  -- How many closed cases have it.
);

-- One row per way in which the contrasted cases end.
CREATE TABLE IF NOT EXISTS outcomes (
    outcome VARCHAR,  -- Its name; joins to case_outcomes.
    case_count BIGINT,  -- How many of the contrasted cases end so.
    share DOUBLE,  -- Their share, from 0 to 1.
    median_seconds DOUBLE,  -- Their median duration.
    value DOUBLE  -- Their median of the measure, or their rate of the condition.
);

-- One row per closed case, with how it ended. cases.outcome says the same, if that name is free.
CREATE TABLE case_outcomes (
    case_id VARCHAR,  -- The case; joins to cases.
    outcome VARCHAR  -- The activity that ended it, where it stops, or its value in the column that `runs` names.
);
