-- Each pattern with its nearest larger ones.
--
-- Reads `patterns`, `pattern_matches`, `pattern_parts`, `part_hosts` and `pattern_hosts`.
--
-- One pattern matches in another exactly if, at any one match of the other (its witness), it has a
-- match on some of the same leaves. [start] and [end] are not among those, so `kind` decides on them.
-- With max_gaps there is no witness: the parts of the one are sought in those of the other.
WITH RECURSIVE
witnesses AS (
    SELECT pattern_id, unnest(min({'variant_id': variant_id, 'last_node_id': last_node_id}))
    FROM pattern_matches
    WHERE last_node_id IS NOT NULL
    GROUP BY pattern_id
),
chosen AS (
    SELECT pattern_matches.*
    FROM pattern_matches
    JOIN (SELECT variant_id, max(last_node_id) AS latest FROM witnesses GROUP BY variant_id) USING (variant_id)
    WHERE last_node_id <= latest
),
matches AS (
    SELECT found.*, size, kind
    FROM ({{include mining/matched_leaves}}) AS found JOIN patterns USING (pattern_id)
),
wholes AS (FROM matches JOIN witnesses USING (pattern_id, variant_id, last_node_id)),
-- Bits for the leaves among the 63 nodes up to one leaf. They are far quicker to compare than lists.
masks AS MATERIALIZED (
    SELECT
        * EXCLUDE (node_ids),
        list_sum([1::BIGINT << back FOR back IN list_filter([leaf_id - id FOR id IN node_ids], lambda it: it BETWEEN 0 AND 62)])::BIGINT AS bits
    FROM (
        SELECT pattern_id, variant_id, last_node_id, node_ids, unnest(node_ids) AS leaf_id, true AS is_whole FROM wholes
        UNION ALL
        SELECT pattern_id, variant_id, last_node_id, node_ids, node_ids[-1], false FROM matches
    )
),
likely AS MATERIALIZED (
    SELECT part.pattern_id, variant_id, part.last_node_id, whole.pattern_id AS whole_id
    FROM masks AS whole JOIN masks AS part USING (variant_id, leaf_id)
    WHERE whole.is_whole AND NOT part.is_whole AND part.bits & ~whole.bits = 0
),
hosted AS (
    SELECT
        pattern_id AS whole_id,
        part_hosts.part_id,
        (part_number::BIGINT << 32) + start_rank AS start_rank,
        (part_number::BIGINT << 32) + end_rank AS end_rank
    FROM pattern_parts JOIN part_hosts ON host_id = pattern_parts.part_id
),
-- The earliest end, in another pattern, of a pattern's first so many parts.
begun (pattern_id, whole_id, part_number, end_rank) AS (
    SELECT pattern_id, whole_id, 1, min(end_rank)
    FROM pattern_parts JOIN hosted USING (part_id)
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
    FROM likely
    JOIN matches AS part USING (pattern_id, variant_id, last_node_id)
    JOIN wholes AS whole ON whole.pattern_id = whole_id
    WHERE part.size < whole.size
      AND CASE WHEN part.node_ids[-1] - part.node_ids[1] <= 62 THEN true ELSE list_has_all(whole.node_ids, part.node_ids) END
      AND (part.kind IN ('infix', whole.kind) OR whole.kind = 'variant')
    UNION ALL
    SELECT pattern_id, whole_id FROM begun JOIN patterns USING (pattern_id) WHERE part_number > gap_count
    UNION ALL
    SELECT pattern_id, host_id FROM pattern_hosts
),
-- A pair is out if the larger one is a step above another that holds the smaller. A few steps down
-- from each pattern rule out most pairs, and what is left includes every step that matters.
steps AS (
    SELECT part_id, whole_id FROM containment JOIN patterns ON pattern_id = part_id
    QUALIFY size = max(size) OVER (PARTITION BY whole_id)
),
near AS (
    FROM containment
    EXCEPT
    SELECT below.part_id, steps.whole_id FROM containment AS below JOIN steps ON steps.part_id = below.whole_id
)
SELECT part_id, whole_id, whole.support::DOUBLE / nullif(part.support, 0) AS confidence
FROM (
    FROM near
    EXCEPT
    SELECT below.part_id, near.whole_id FROM containment AS below JOIN near ON near.part_id = below.whole_id
)
JOIN patterns AS whole ON whole.pattern_id = whole_id
JOIN patterns AS part ON part.pattern_id = part_id
