-- One row per day, week, month or quarter of the log's time zone. `runs` says which.
CREATE TABLE IF NOT EXISTS periods (
    period_start TIMESTAMPTZ,  -- When it begins. A week begins on Monday.
    started BIGINT,  -- How many cases started in it.
    ended BIGINT,  -- How many closed cases ended in it.
    active BIGINT,  -- How many were running at some time in it.
    median_duration_seconds DOUBLE,  -- Of those that started in it, allowing for open cases (Kaplan and Meier). NULL if it cannot be told yet.
    is_recent BOOLEAN  -- True if the log ends too soon after it for slow cases to end, so that they may be missing.
);

-- One row per stored pattern and period in which cases started.
CREATE TABLE IF NOT EXISTS pattern_periods (
    pattern_id INTEGER,  -- Joins to patterns.
    period_start TIMESTAMPTZ,  -- Joins to periods.
    case_count BIGINT,  -- How many of the cases that started in it have the pattern.
    share DOUBLE  -- Their share of those cases.
);

-- One row per lasting change in the sequence of cases, by start, and thing that changed there.
CREATE TABLE IF NOT EXISTS changes (
    change_id INTEGER,  -- Counts from 1, the largest change first.
    "position" INTEGER,  -- Counts from 1 within the change, the most telling first.
    change_time TIMESTAMPTZ,  -- When the first case after it started.
    until_time TIMESTAMPTZ,  -- When a gradual change was complete. For a sudden one, change_time.
    case_id VARCHAR,  -- The first case after it; joins to cases.
    kind VARCHAR,  -- activity, path, pattern or rule; or wait, duration or volume.
    item VARCHAR,  -- What changed, as text.
    value_before DOUBLE,  -- The share of the cases that have it, or keep the rule; for times, the median seconds; for volume, cases per week.
    value_after DOUBLE  -- The same after the change, up to the next one.
);
