-- The leaves of the variant that each chosen match covers.
--
-- Reads `chosen` (pattern_id, variant_id, last_node_id), `pattern_nodes` and `mined_nodes`.
--
-- A match is stored as the node at which it ends. From there the pattern is laid over the variant:
-- up its right edge to the root, then down into the other operators. Children are counted from the
-- last, since every sequence off that edge reaches its right end.
WITH RECURSIVE
parts AS (
    SELECT
        *,
        row_number() OVER (
            PARTITION BY pattern_id, parent_id ORDER BY node_id DESC
        ) AS reverse_position
    FROM pattern_nodes JOIN (SELECT DISTINCT pattern_id FROM chosen) USING (pattern_id)
),
last_parts AS (
    SELECT child.pattern_id, max(child.node_id) AS part_id
    FROM parts AS child
    LEFT JOIN parts AS parent
        ON parent.pattern_id = child.pattern_id AND parent.node_id = child.parent_id
    WHERE child.operator IS NOT NULL OR parent.operator = 'sequence'
    GROUP BY child.pattern_id
),
-- `skipped` is how many of the node's last children the match leaves out.
right_edge (pattern_id, variant_id, last_node_id, part_id, node_id, skipped) AS (
    SELECT pattern_id, variant_id, last_node_id, part_id, last_node_id, 0
    FROM chosen JOIN last_parts USING (pattern_id)
    UNION ALL
    SELECT
        here.pattern_id, here.variant_id, here.last_node_id,
        part.parent_id, node.parent_id, node.reverse_position - 1
    FROM right_edge AS here
    JOIN parts AS part ON part.pattern_id = here.pattern_id AND part.node_id = here.part_id
    JOIN mined_nodes AS node ON node.variant_id = here.variant_id AND node.node_id = here.node_id
    WHERE part.parent_id IS NOT NULL
),
laid (pattern_id, variant_id, last_node_id, part_id, node_id, skipped, is_on_edge) AS (
    SELECT *, true FROM right_edge
    UNION ALL
    SELECT here.pattern_id, here.variant_id, here.last_node_id, part.node_id, node.node_id, 0, false
    FROM laid AS here
    JOIN parts AS part ON part.pattern_id = here.pattern_id AND part.parent_id = here.part_id
    JOIN mined_nodes AS node
        ON node.variant_id = here.variant_id
        AND node.parent_id = here.node_id
        AND node.reverse_position = part.reverse_position + here.skipped
    WHERE part.operator IS NOT NULL AND (part.reverse_position > 1 OR NOT here.is_on_edge)
),
-- A leaf of a sequence is found by its place. Other leaves are found by name, the earliest first.
wanted AS (
    SELECT
        leaf.pattern_id,
        leaf.parent_id AS part_id,
        leaf.activity COLLATE C AS activity,
        leaf.is_loop,
        CASE WHEN parent.operator = 'sequence' THEN leaf.reverse_position END AS place,
        row_number() OVER (
            PARTITION BY leaf.pattern_id, leaf.parent_id, leaf.activity COLLATE C, leaf.is_loop
        ) - 1 AS copy
    FROM parts AS leaf
    JOIN parts AS parent ON parent.pattern_id = leaf.pattern_id AND parent.node_id = leaf.parent_id
    WHERE leaf.operator IS NULL AND NOT leaf.is_artificial
),
sought AS (SELECT laid.*, wanted.* EXCLUDE (pattern_id, part_id) FROM laid JOIN wanted USING (pattern_id, part_id)),
leaves AS (
    SELECT sought.pattern_id, sought.variant_id, last_node_id, variant_node_id AS first_id, run
    FROM sought
    JOIN mined_nodes AS node
        ON node.variant_id = sought.variant_id
        AND node.parent_id = sought.node_id
        AND node.reverse_position = place + skipped
    UNION ALL
    SELECT sought.pattern_id, sought.variant_id, last_node_id, min(variant_node_id) + copy, min(run)
    FROM sought
    JOIN mined_nodes AS node
        ON node.variant_id = sought.variant_id
        AND node.parent_id = sought.node_id
        AND node.activity = sought.activity
        AND node.is_loop = sought.is_loop
    WHERE place IS NULL
    GROUP BY sought.pattern_id, sought.variant_id, last_node_id, part_id, sought.activity, sought.is_loop, copy
)
SELECT
    pattern_id,
    variant_id,
    last_node_id,
    right_edge.node_id AS root_id,
    root.operator = 'sequence' AS root_is_sequence,
    node_ids
FROM (
    SELECT pattern_id, variant_id, last_node_id, list_sort(list(node_id::INTEGER), 'ASC') AS node_ids
    FROM (SELECT *, unnest(range(first_id, first_id + run)) AS node_id FROM leaves)
    GROUP BY pattern_id, variant_id, last_node_id
)
JOIN right_edge USING (pattern_id, variant_id, last_node_id)
JOIN parts AS root USING (pattern_id)
WHERE right_edge.part_id = 1 AND root.node_id = 1
