-- The nearest larger patterns of the pattern `smaller`, for a lateral join.
--
-- Reads `patterns`, `pattern_matches`, `pattern_parts`, `part_hosts` and `pattern_hosts`.
--
-- One pattern matches in another exactly if, at any one match of the other (its witness), it has a
-- match on some of the same leaves. [start] and [end] are not among those, so `kind` decides on them.
-- With max_gaps there is no witness: the parts of the one are sought in those of the other.
WITH RECURSIVE
candidates AS (
    FROM patterns
    -- Closing a gap can save a node.
    WHERE size >= smaller.size - smaller.gap_count
      AND support <= smaller.support
      AND list_has_all(activities, smaller.activities)
),
witnesses AS (
    SELECT pattern_id, variant_id, last_node_id
    FROM pattern_matches JOIN candidates USING (pattern_id)
    WHERE last_node_id IS NOT NULL
    QUALIFY row_number() OVER (PARTITION BY pattern_id ORDER BY variant_id ASC, last_node_id ASC) = 1
),
chosen AS (
    SELECT pattern_matches.*
    FROM pattern_matches
    JOIN candidates USING (pattern_id)
    JOIN (SELECT DISTINCT variant_id FROM witnesses) USING (variant_id)
),
matches AS (
    SELECT found.*, size, kind
    FROM ({{include mining/matched_leaves}}) AS found JOIN candidates USING (pattern_id)
),
numbered AS (SELECT pattern_parts.* FROM pattern_parts JOIN candidates USING (pattern_id)),
hosted AS (
    SELECT
        pattern_id AS whole_id,
        part_hosts.part_id,
        (part_number::BIGINT << 32) + start_rank AS start_rank,
        (part_number::BIGINT << 32) + end_rank AS end_rank
    FROM numbered JOIN part_hosts ON host_id = numbered.part_id
),
-- The earliest end, in another pattern, of a pattern's first so many parts.
begun (pattern_id, whole_id, part_number, end_rank) AS (
    SELECT pattern_id, whole_id, 1, min(end_rank)
    FROM numbered JOIN hosted USING (part_id)
    WHERE part_number = 1 AND pattern_id <> whole_id
    GROUP BY pattern_id, whole_id
    UNION ALL
    SELECT begun.pattern_id, begun.whole_id, part.part_number, min(hosted.end_rank)
    FROM begun
    JOIN pattern_parts AS part ON part.pattern_id = begun.pattern_id AND part.part_number = begun.part_number + 1
    JOIN hosted ON hosted.part_id = part.part_id AND hosted.whole_id = begun.whole_id AND hosted.start_rank > begun.end_rank
    GROUP BY begun.pattern_id, begun.whole_id, part.part_number
),
containment AS (
    SELECT DISTINCT part.pattern_id AS part_id, whole.pattern_id AS whole_id
    FROM (FROM matches JOIN witnesses USING (pattern_id, variant_id, last_node_id)) AS whole
    JOIN matches AS part ON part.variant_id = whole.variant_id AND part.size < whole.size
    WHERE part.node_ids[1] >= whole.node_ids[1]
      AND part.node_ids[-1] <= whole.node_ids[-1]
      AND list_has_all(whole.node_ids, part.node_ids)
      AND (part.kind IN ('infix', whole.kind) OR whole.kind = 'variant')
    UNION ALL
    SELECT pattern_id, whole_id FROM begun JOIN candidates USING (pattern_id) WHERE part_number > gap_count
    UNION ALL
    SELECT pattern_id, host_id FROM pattern_hosts JOIN candidates USING (pattern_id)
),
larger AS (SELECT whole_id AS pattern_id FROM containment WHERE part_id = smaller.pattern_id)
SELECT pattern_id, support
FROM candidates
JOIN (
    SELECT pattern_id FROM larger
    EXCEPT
    SELECT whole_id FROM containment JOIN larger ON part_id = larger.pattern_id
) USING (pattern_id)
