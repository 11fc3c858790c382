-- Each infix with its nearest smaller ones, where all frequent infixes are stored.
--
-- Reads `complete` (pattern_id), which is all of `patterns` or none, and `pattern_nodes`.
--
-- Each nearest one is then the pattern without one subtree, so it is looked up, not searched for.
WITH RECURSIVE
nodes AS (
    SELECT
        pattern_id, node_id, parent_id, "position", depth, operator,
        -- The depth, and what the node is.
        (depth::BIGINT << 32) + dense_rank() OVER (ORDER BY operator ASC, activity COLLATE C ASC, is_loop ASC, is_artificial ASC) AS token
    FROM pattern_nodes JOIN complete USING (pattern_id)
),
trees AS (
    SELECT pattern_id, list(token ORDER BY node_id ASC) AS tokens, count(*) AS size, count(*) - count(operator) AS leaf_count
    FROM nodes
    GROUP BY pattern_id
),
-- Before `bound_id`, every sequence is at its first child, so nothing requires a left end.
children AS (
    SELECT
        child.*,
        parent.operator = 'sequence' AS is_in_sequence,
        max(child."position") OVER (PARTITION BY child.pattern_id, child.parent_id) AS sibling_count,
        min(child.node_id) FILTER (parent.operator = 'sequence' AND child."position" = 2) OVER (PARTITION BY child.pattern_id) AS bound_id
    FROM nodes AS child JOIN nodes AS parent ON parent.pattern_id = child.pattern_id AND parent.node_id = child.parent_id
),
-- Any child of a block can go, and a free end of a sequence. Only the root may be left with one child.
subtrees AS (
    SELECT
        *,
        node_id + coalesce(list_position([it >> 32 <= depth FOR it IN tokens[node_id + 1:]], true), size + 1 - node_id) AS next_id,
        tokens[:node_id - 1] || tokens[next_id:] AS rest
    FROM children JOIN trees USING (pattern_id)
    WHERE (sibling_count > 2 OR depth = 1) AND (NOT is_in_sequence OR node_id < bound_id OR "position" = sibling_count)
),
-- A cut is not nearest if there is another within it,
cuts AS (
    SELECT smaller.pattern_id AS part_id, cut.pattern_id AS whole_id, smaller.leaf_count
    FROM subtrees AS cut
    JOIN trees AS smaller ON smaller.tokens = CASE WHEN sibling_count > 2 THEN rest ELSE [it - (1::BIGINT << 32) FOR it IN rest[2:]] END
    WHERE NOT is_in_sequence OR node_id < bound_id OR next_id > cut.size
    QUALIFY lead(node_id, 1, next_id) OVER (PARTITION BY whole_id ORDER BY node_id ASC) >= next_id
),
-- or if several cuts elsewhere leave the same pattern.
below (part_id, whole_id, leaf_count, fewest, is_far) AS (
    SELECT *, min(leaf_count) OVER (PARTITION BY whole_id) AS fewest, false FROM cuts QUALIFY leaf_count > fewest
    UNION
    SELECT cuts.part_id, below.whole_id, cuts.leaf_count, fewest, true
    FROM below JOIN cuts ON cuts.whole_id = below.part_id
    WHERE below.leaf_count > fewest AND cuts.leaf_count >= fewest
)
SELECT part_id, whole_id FROM cuts
EXCEPT
SELECT part_id, whole_id FROM below WHERE is_far
