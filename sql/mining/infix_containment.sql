-- Each infix with each larger one in which it matches.
--
-- Reads `compared` (pattern_id), which are the larger ones, `patterns` and `pattern_matches`.
--
-- One pattern matches in another exactly if, at any one match of the other (its witness), it has a
-- match on some of the same leaves. [start] and [end] are not among those, so `kind` decides on them.
WITH
witnesses AS (
    SELECT pattern_id, unnest(min({'variant_id': variant_id, 'last_node_id': last_node_id}))
    FROM pattern_matches JOIN compared USING (pattern_id)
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
)
SELECT DISTINCT part.pattern_id AS part_id, whole.pattern_id AS whole_id
FROM likely
JOIN matches AS part USING (pattern_id, variant_id, last_node_id)
JOIN wholes AS whole ON whole.pattern_id = whole_id
WHERE part.size < whole.size
  AND CASE WHEN part.node_ids[-1] - part.node_ids[1] <= 62 THEN true ELSE list_has_all(whole.node_ids, part.node_ids) END
  AND (part.kind IN ('infix', whole.kind) OR whole.kind = 'variant')
