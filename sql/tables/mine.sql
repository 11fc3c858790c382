-- One row per frequent pattern that mining kept, and per pattern that it was told to include.
-- `runs` has the settings.
CREATE TABLE patterns (
    pattern_id INTEGER,  -- Counts from 1 by falling support, ties by text.
    pattern VARCHAR,  -- The tree as text, such as a -> (b || c), or its parts, as in a -> b ... c.
    support BIGINT,  -- Its support, as the weight and count options define it.
    share DOUBLE,  -- The share of all cases in which it matches or, by that weight, of all variants.
    case_count BIGINT,  -- How many cases it matches in.
    variant_count BIGINT,  -- How many variants it matches in.
    size INTEGER,  -- Its number of nodes, operators included.
    activities VARCHAR[],  -- Its distinct activities, sorted.
    activity_count INTEGER,  -- Its number of leaves, without [start] and [end].
    kind VARCHAR,  -- infix; or, with start_end, prefix, suffix or variant.
    is_closed BOOLEAN,  -- True if it matches in no other frequent pattern of the same support. NULL if it is only included.
    is_maximal BOOLEAN,  -- True if it matches in no other frequent pattern. NULL if it is only included.
    gap_count INTEGER,  -- How many gaps it has. 0 for an infix.
    is_included BOOLEAN  -- True if the option include names it, whether or not it was mined too.
);

-- One row per node of a subtree. Patterns are put together from subtrees, and share them.
CREATE TABLE subtree_nodes (
    subtree_id INTEGER,  -- The subtree.
    node_id INTEGER,  -- Counts from 1 within the subtree.
    parent_id INTEGER,  -- The node_id of its parent. NULL at the root.
    "position" INTEGER,  -- Its place among the children of its parent, from 1.
    depth INTEGER,  -- How many ancestors it has in the subtree.
    operator VARCHAR,  -- As in pattern_nodes.
    activity VARCHAR,  -- As in pattern_nodes.
    is_loop BOOLEAN,  -- As in pattern_nodes.
    is_artificial BOOLEAN  -- As in pattern_nodes.
);

-- One row per child of a pattern's root sequence, or else per tree of the pattern.
CREATE TABLE pattern_subtrees (
    pattern_id INTEGER,  -- Joins to patterns.
    "position" INTEGER,  -- Counts from 1 within the pattern.
    subtree_id INTEGER,  -- Joins to subtree_nodes.
    nodes_before INTEGER,  -- How many nodes of the pattern come before it.
    has_parent BOOLEAN  -- True for a child of the root sequence.
);

-- One row per node of a pattern's tree. A pattern with gaps has a tree for each of its parts.
CREATE VIEW pattern_nodes AS
SELECT
    pattern_id AS pattern_id,  -- Joins to patterns.
    node_id AS node_id,  -- Counts from 1 within the pattern, in the order of its text.
    parent_id AS parent_id,  -- The node_id of its parent. NULL at the root.
    place AS "position",  -- Its place among the children of its parent, from 1. At a root, that of its part.
    depth AS depth,  -- How many ancestors it has.
    operator AS operator,  -- sequence, concurrent or fall_through. NULL for a leaf.
    activity AS activity,  -- The activity of a leaf.
    is_loop AS is_loop,  -- True for a leaf that stands for a folded loop, written a+.
    is_artificial AS is_artificial  -- True for the leaves [start] and [end].
FROM (
    SELECT
        pattern_id,
        nodes_before + node_id AS node_id,
        coalesce(nodes_before + parent_id, CASE WHEN has_parent THEN 1 END) AS parent_id,
        CASE WHEN parent_id IS NULL THEN subtree."position" ELSE node."position" END AS place,
        depth + has_parent::INTEGER AS depth,
        operator, activity, is_loop, is_artificial
    FROM pattern_subtrees AS subtree JOIN subtree_nodes AS node USING (subtree_id)
    UNION ALL
    SELECT pattern_id, 1, NULL, 1, 0, 'sequence', NULL, false, false
    FROM pattern_subtrees
    WHERE has_parent AND "position" = 1
);

-- One row per match in a set of matches. Patterns that match in the same places share a set.
CREATE TABLE match_sets (
    match_set_id INTEGER,  -- The set.
    variant_id INTEGER,  -- Joins to variants.
    last_node_id INTEGER  -- The node of mined_nodes at which the match ends.
);

-- One row per pattern, with its set of matches.
CREATE TABLE pattern_match_sets (
    pattern_id INTEGER,  -- Joins to patterns.
    match_set_id INTEGER  -- Joins to match_sets.
);

-- One row per part of a pattern that was mined with max_gaps, or only included. Such a pattern has no
-- set of matches.
CREATE TABLE pattern_parts (
    pattern_id INTEGER,  -- Joins to patterns.
    part_number INTEGER,  -- Counts from 1 within the pattern.
    part_id INTEGER  -- The activity or infix; joins to part_matches.
);

-- One row per occurrence of a part in a variant.
CREATE TABLE part_matches (
    part_id INTEGER,  -- Joins to pattern_parts.
    variant_id INTEGER,  -- Joins to variants.
    last_node_id INTEGER,  -- The node of mined_nodes at which it ends.
    start_rank INTEGER,  -- It is wholly after the occurrences whose end_rank is lower.
    end_rank INTEGER  -- It is wholly before the occurrences whose start_rank is higher.
);

-- One row per pattern of pattern_parts, with the variants in which it matches.
CREATE TABLE pattern_variant_bits (
    pattern_id INTEGER,  -- Joins to patterns.
    variant_bits BLOB  -- A bit for each variant, in the order of variant_id.
);

-- One row per place in a variant where a pattern matches or, if it has pattern_parts, per variant. The other
-- views on patterns build on it.
CREATE VIEW pattern_matches AS
SELECT
    pattern_id AS pattern_id,  -- Joins to patterns.
    variant_id AS variant_id,  -- Joins to variants.
    last_node_id AS last_node_id  -- The node of mined_nodes at which the match ends. NULL if it has pattern_parts.
FROM (
    SELECT pattern_id, variant_id, last_node_id FROM pattern_match_sets JOIN match_sets USING (match_set_id)
    UNION ALL
    SELECT pattern_id, variant_id, NULL
    FROM (SELECT pattern_id, variant_bits::BIT AS bits FROM pattern_variant_bits), variants
    WHERE get_bit(bits, variant_id::INTEGER - 1) = 1
);

-- The variants' trees as fold_loops or start_end changed them for mining. Empty without these.
CREATE TABLE rewritten_nodes (
    variant_id INTEGER,  -- Joins to variants.
    node_id INTEGER,  -- Counts from 1 within the changed tree.
    parent_id INTEGER,  -- The node_id of its parent. NULL at the root.
    reverse_position INTEGER,  -- Its place among the children of its parent, from the last.
    activity VARCHAR,  -- The activity of a leaf.
    is_loop BOOLEAN,  -- True for a leaf that stands for a folded loop.
    variant_node_id INTEGER,  -- The first node of variant_nodes that it stands for.
    run INTEGER  -- How many consecutive nodes of variant_nodes it stands for.
);

-- One row per node of the trees that were mined.
CREATE VIEW mined_nodes AS
SELECT
    variant_id AS variant_id,  -- Joins to variants.
    node_id AS node_id,  -- Counts from 1 within the tree.
    parent_id AS parent_id,  -- The node_id of its parent. NULL at the root.
    reverse_position AS reverse_position,  -- Its place among its siblings, from the last.
    activity AS activity,  -- The activity of a leaf.
    is_loop AS is_loop,  -- True for a leaf that stands for a folded loop.
    variant_node_id AS variant_node_id,  -- The first node of variant_nodes that it stands for.
    run AS run  -- How many consecutive nodes of variant_nodes it stands for.
FROM (
    FROM rewritten_nodes
    UNION ALL
    SELECT variant_id, node_id, parent_id, reverse_position, activity, false, node_id, 1
    FROM variant_nodes
    WHERE NOT EXISTS (FROM rewritten_nodes)
);

-- One row per pattern and variant in which it matches.
CREATE VIEW pattern_variants AS
SELECT DISTINCT
    pattern_id AS pattern_id,  -- Joins to patterns.
    variant_id AS variant_id  -- Joins to variants.
FROM pattern_matches;

-- One row per pattern and case in which it matches: the bridge from patterns to cases.
CREATE VIEW pattern_cases AS
SELECT
    pattern_id AS pattern_id,  -- Joins to patterns.
    case_id AS case_id  -- Joins to cases.
FROM pattern_variants JOIN (SELECT case_id, variant_id FROM cases) USING (variant_id);

-- One row per position of a pattern in a variant.
CREATE VIEW pattern_variant_occurrences AS
SELECT
    patterns.pattern_id AS pattern_id,  -- Joins to patterns.
    found.variant_id AS variant_id,  -- Joins to variants.
    found.occurrence AS occurrence,  -- Counts from 1 within the variant.
    found.node_ids AS node_ids  -- Its leaves in variant_nodes.
FROM patterns, LATERAL (
    SELECT variant_id, occurrence, list_sort(list(node_id), 'ASC') AS node_ids
    FROM ({{include mining/own_leaves}})
    GROUP BY variant_id, occurrence
) AS found;

-- One row per position of a pattern in a case, with the time spent inside it.
CREATE VIEW pattern_occurrences AS
SELECT
    pattern_id AS pattern_id,  -- Joins to patterns.
    case_id AS case_id,  -- Joins to cases.
    occurrence AS occurrence,  -- Counts from 1 within the case.
    start_time AS start_time,  -- When its first instance started.
    end_time AS end_time,  -- When its last instance ended.
    duration_seconds AS duration_seconds,  -- The time from start_time to end_time.
    working_seconds AS working_seconds,  -- The part of it in which one of its instances was running, and not suspended.
    waiting_seconds AS waiting_seconds,  -- The rest.
    instance_ids AS instance_ids,  -- Its instances in activity_instances.
    gap_seconds AS gap_seconds  -- For each gap, the time from the end of one part to the start of the next.
FROM patterns, LATERAL ({{include mining/occurrences}});

-- One row per pattern, with the time spent inside its occurrences.
CREATE VIEW pattern_timings AS
SELECT
    pattern_id AS pattern_id,  -- Joins to patterns.
    occurrence_count AS occurrence_count,  -- How often it occurs, in all cases.
    median_seconds AS median_seconds,  -- The median duration of an occurrence.
    mean_seconds AS mean_seconds,  -- The mean duration of an occurrence.
    mean_working_seconds AS mean_working_seconds,  -- The part in which an instance was running.
    mean_waiting_seconds AS mean_waiting_seconds  -- The rest.
FROM patterns, LATERAL (
    SELECT
        count(*) AS occurrence_count,
        median(duration_seconds) AS median_seconds,
        avg(duration_seconds) AS mean_seconds,
        avg(working_seconds) AS mean_working_seconds,
        avg(waiting_seconds) AS mean_waiting_seconds
    FROM ({{include mining/occurrences}})
);

-- One row per pattern and nearest larger one: a stored pattern that it matches in, with no stored
-- pattern between the two.
CREATE VIEW pattern_extensions AS
SELECT
    part_id AS pattern_id,  -- Joins to patterns.
    whole_id AS larger_pattern_id,  -- The larger one; joins to patterns.
    confidence AS confidence  -- The share of the support that it keeps.
FROM ({{include mining/nearest_larger}});
