-- One row per activity of the log skeleton, with the artificial [start] and [end].
CREATE TABLE skeleton_activities (
    activity VARCHAR,  -- Its name after splitting. In double quotes if an artificial one has it.
    total BIGINT,  -- How many instances it has.
    case_count BIGINT,  -- How many cases hold it.
    min_per_case INTEGER,  -- Its lowest count in one case.
    max_per_case INTEGER,  -- Its highest count in one case.
    min_allowed INTEGER,  -- The lowest count that a check accepts: min_per_case, less the noise.
    max_allowed INTEGER,  -- The highest count that a check accepts: max_per_case, less the noise.
    representative VARCHAR  -- The smallest name in its equivalence class.
);

-- One row per rule of the log skeleton that holds, with none hidden by priority or reduction.
CREATE TABLE skeleton_relations (
    relation VARCHAR,  -- equivalence, response, precedence, or not_ with those two or coexistence.
    source VARCHAR,  -- The activity that the rule is about; joins to skeleton_activities.
    target VARCHAR,  -- The activity that must, or must not, come after, before or with it.
    confidence DOUBLE  -- The share of instances or cases that obey the rule.
);
