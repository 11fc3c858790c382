-- One row per open case, with what is expected of it from the log's last time on.
CREATE TABLE predictions (
    case_id VARCHAR,  -- The case; joins to cases.
    current_activity VARCHAR,  -- The activity that last started or ended.
    remaining_seconds DOUBLE,  -- The median of the time until it ends. 0 if it has probably ended already.
    remaining_low DOUBLE,  -- The 10% quantile of that time.
    remaining_high DOUBLE,  -- Its 90% quantile.
    outcome VARCHAR,  -- How it is likeliest to end. NULL if the log shows no outcomes.
    outcome_chance DOUBLE,  -- The chance of that, from 0 to 1.
    reason VARCHAR  -- What does most to make its remaining time long or short.
);
