-- The leaves of the variant that each occurrence of some patterns covers. Each has its part, and says
-- whether it is below a block of the pattern, where alone leaves can overlap.
--
-- Reads `chosen` (rows of `pattern_matches`), `pattern_nodes`, `mined_nodes`, `variant_nodes`, `pattern_parts`
-- and `part_matches`.
--
-- A match is stored as the node at which it ends. From there the pattern is laid over the variant:
-- up its right edge to the root, then down into the other operators. Children are counted from the
-- last, since every sequence off that edge reaches its right end.
--
-- A pattern that has parts is chosen without a last_node_id. Each occurrence of its first part gives it
-- one, if the others follow. Each of those takes the occurrence that ends first.
WITH RECURSIVE
-- It carries its parts, or DuckDB may join those of all patterns to their matches first.
followed (pattern_id, variant_id, last_node_id, part_ids, node_ids, end_rank) AS (
    SELECT pattern_id, found.variant_id, found.last_node_id, part_ids, [found.last_node_id], end_rank
    FROM chosen
    JOIN (SELECT pattern_id, list(part_id ORDER BY part_number ASC) AS part_ids FROM pattern_parts GROUP BY pattern_id) USING (pattern_id)
    JOIN part_matches AS found ON found.part_id = part_ids[1] AND found.variant_id = chosen.variant_id
    UNION ALL
    SELECT
        pattern_id, here.variant_id, here.last_node_id, any_value(part_ids),
        list_append(any_value(node_ids), min_by(found.last_node_id, (found.end_rank::BIGINT << 32) + found.start_rank)),
        min(found.end_rank)
    FROM followed AS here
    JOIN part_matches AS found
        ON found.part_id = part_ids[len(node_ids) + 1] AND found.variant_id = here.variant_id AND found.start_rank > here.end_rank
    GROUP BY pattern_id, here.variant_id, here.last_node_id
),
part_ends AS (
    SELECT pattern_id, variant_id, last_node_id, 1 AS part_number, last_node_id AS node_id
    FROM chosen
    WHERE last_node_id IS NOT NULL
    UNION ALL
    SELECT pattern_id, variant_id, last_node_id, part_number, node_ids[part_number]
    FROM followed JOIN pattern_parts USING (pattern_id)
    WHERE len(node_ids) = len(part_ids)
),
-- The nodes of the patterns.
pieces AS (
    SELECT
        *,
        row_number() OVER (
            PARTITION BY pattern_id, parent_id ORDER BY node_id DESC
        ) AS reverse_position,
        count(*) FILTER (parent_id IS NULL) OVER (PARTITION BY pattern_id ORDER BY node_id ASC) AS part_number
    FROM pattern_nodes JOIN (SELECT DISTINCT pattern_id FROM chosen) USING (pattern_id)
),
last_pieces AS (
    SELECT child.pattern_id, child.part_number, max(child.node_id) AS piece_id
    FROM pieces AS child
    LEFT JOIN pieces AS parent
        ON parent.pattern_id = child.pattern_id AND parent.node_id = child.parent_id
    WHERE child.operator IS NOT NULL OR coalesce(parent.operator = 'sequence', true)
    GROUP BY child.pattern_id, child.part_number
),
-- `skipped` is how many of the node's last children the match leaves out.
right_edge (pattern_id, variant_id, last_node_id, piece_id, node_id, skipped) AS (
    SELECT pattern_id, variant_id, last_node_id, piece_id, node_id, 0
    FROM part_ends JOIN last_pieces USING (pattern_id, part_number)
    UNION ALL
    SELECT
        here.pattern_id, here.variant_id, here.last_node_id,
        piece.parent_id, node.parent_id, node.reverse_position - 1
    FROM right_edge AS here
    JOIN pieces AS piece ON piece.pattern_id = here.pattern_id AND piece.node_id = here.piece_id
    JOIN mined_nodes AS node ON node.variant_id = here.variant_id AND node.node_id = here.node_id
    WHERE piece.parent_id IS NOT NULL
),
-- A root that is not a sequence occurs once at a node, where its inner sequence matches first.
occurrences AS (
    SELECT pattern_id, variant_id, min(last_node_id) AS last_node_id
    FROM right_edge JOIN (SELECT pattern_id, operator FROM pieces WHERE node_id = 1) USING (pattern_id)
    WHERE piece_id = 1
    GROUP BY pattern_id, variant_id, CASE WHEN operator = 'sequence' THEN last_node_id ELSE node_id END
),
laid (pattern_id, variant_id, occurrence, piece_id, node_id, skipped, is_on_edge) AS (
    SELECT pattern_id, variant_id, occurrence, piece_id, node_id, skipped, true
    FROM right_edge
    JOIN (
        SELECT *, row_number() OVER (PARTITION BY pattern_id, variant_id ORDER BY last_node_id ASC)::INTEGER AS occurrence
        FROM occurrences
    ) USING (pattern_id, variant_id, last_node_id)
    UNION ALL
    SELECT here.pattern_id, here.variant_id, here.occurrence, piece.node_id, node.node_id, 0, false
    FROM laid AS here
    JOIN pieces AS piece ON piece.pattern_id = here.pattern_id AND piece.parent_id = here.piece_id
    JOIN mined_nodes AS node
        ON node.variant_id = here.variant_id
        AND node.parent_id = here.node_id
        AND node.reverse_position = piece.reverse_position + here.skipped
    WHERE piece.operator IS NOT NULL AND (piece.reverse_position > 1 OR NOT here.is_on_edge)
),
-- A leaf of a sequence is found by its place. Other leaves are found by name, the earliest first.
wanted AS (
    SELECT
        leaf.pattern_id,
        leaf.parent_id AS piece_id,
        leaf.activity COLLATE C AS activity,
        leaf.is_loop,
        leaf.part_number,
        CASE WHEN parent.operator = 'sequence' THEN leaf.reverse_position END AS place,
        place IS NULL OR parent.parent_id IS NOT NULL AS is_in_block,
        row_number() OVER (
            PARTITION BY leaf.pattern_id, leaf.parent_id, leaf.activity COLLATE C, leaf.is_loop
        ) - 1 AS copy
    FROM pieces AS leaf
    JOIN pieces AS parent ON parent.pattern_id = leaf.pattern_id AND parent.node_id = leaf.parent_id
    WHERE leaf.operator IS NULL AND NOT leaf.is_artificial
),
sought AS (SELECT laid.*, wanted.* EXCLUDE (pattern_id, piece_id) FROM laid JOIN wanted USING (pattern_id, piece_id)),
leaves AS (
    SELECT sought.pattern_id, sought.variant_id, occurrence, part_number, is_in_block, variant_node_id AS node_id, run
    FROM sought
    JOIN mined_nodes AS node
        ON node.variant_id = sought.variant_id
        AND node.parent_id = sought.node_id
        AND node.reverse_position = place + skipped
    UNION ALL
    SELECT sought.pattern_id, sought.variant_id, occurrence, min(part_number), true, min(variant_node_id) + copy, min(run)
    FROM sought
    JOIN mined_nodes AS node
        ON node.variant_id = sought.variant_id
        AND node.parent_id = sought.node_id
        AND node.activity = sought.activity
        AND node.is_loop = sought.is_loop
    WHERE place IS NULL
    GROUP BY sought.pattern_id, sought.variant_id, occurrence, piece_id, sought.activity, sought.is_loop, copy
    UNION ALL
    -- A part that is one activity ends at its leaf.
    SELECT pattern_id, variant_id, occurrence, part_number, false, variant_node_id, run
    FROM laid
    JOIN (SELECT pattern_id, node_id AS piece_id, part_number FROM pieces WHERE parent_id IS NULL AND operator IS NULL) USING (pattern_id, piece_id)
    JOIN mined_nodes USING (variant_id, node_id)
)
SELECT pattern_id, variant_id, occurrence, part_number, is_in_block, node_id::INTEGER AS node_id FROM leaves
UNION ALL
-- A folded loop stands for the leaves after its first too.
SELECT pattern_id, variant_id, occurrence, part_number, is_in_block, (node_id + later)::INTEGER
FROM leaves JOIN (SELECT DISTINCT node_id AS later FROM variant_nodes) ON later < run
WHERE run > 1
