-- One row per variant, with the group of variants that have similar patterns.
CREATE TABLE variant_clusters (
    variant_id INTEGER,  -- Joins to variants.
    cluster_id INTEGER  -- Counts from 1 by falling number of cases.
);

-- One row per cluster and pattern that tells it from the other clusters.
CREATE TABLE cluster_patterns (
    cluster_id INTEGER,  -- Joins to variant_clusters.
    "position" INTEGER,  -- From 1, the most telling first.
    pattern_id INTEGER,  -- Joins to patterns.
    share_inside DOUBLE,  -- The share of the cluster's cases that have the pattern.
    share_outside DOUBLE  -- The same for the other clusters. Higher if the cluster lacks the pattern.
);
