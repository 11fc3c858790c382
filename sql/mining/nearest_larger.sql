-- The nearest larger patterns of the pattern `smaller`, for a lateral join.
--
-- Reads `patterns` and `pattern_matches`.
--
-- One pattern matches in another exactly if, at any one match of the other (its witness), it has a
-- match on some of the same leaves. [start] and [end] are not among those, so `kind` decides on them.
WITH
candidates AS (
    FROM patterns
    WHERE size >= smaller.size
      AND support <= smaller.support
      AND list_has_all(activities, smaller.activities)
),
witnesses AS (
    SELECT pattern_id, variant_id, last_node_id
    FROM pattern_matches JOIN candidates USING (pattern_id)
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
containment AS (
    SELECT DISTINCT part.pattern_id AS part_id, whole.pattern_id AS whole_id
    FROM (FROM matches JOIN witnesses USING (pattern_id, variant_id, last_node_id)) AS whole
    JOIN matches AS part ON part.variant_id = whole.variant_id AND part.size < whole.size
    WHERE part.node_ids[1] >= whole.node_ids[1]
      AND part.node_ids[-1] <= whole.node_ids[-1]
      AND list_has_all(whole.node_ids, part.node_ids)
      AND (part.kind IN ('infix', whole.kind) OR whole.kind = 'variant')
),
larger AS (SELECT whole_id AS pattern_id FROM containment WHERE part_id = smaller.pattern_id)
SELECT pattern_id, support
FROM candidates
JOIN (
    SELECT pattern_id FROM larger
    EXCEPT
    SELECT whole_id FROM containment JOIN larger ON part_id = larger.pattern_id
) USING (pattern_id)
