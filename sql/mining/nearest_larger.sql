-- Each pattern with its nearest larger ones.
--
-- Reads `patterns` and `pattern_parts`.
WITH
-- Only keep = 'all' stores a pattern that is not closed. Its patterns hold too many others to compare.
complete AS (
    SELECT pattern_id FROM patterns WHERE EXISTS (FROM patterns WHERE NOT is_closed) AND NOT EXISTS (FROM pattern_parts)
),
compared AS (SELECT pattern_id FROM patterns EXCEPT FROM complete),
containment AS ({{include mining/containment}}),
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
    UNION ALL
    FROM ({{include mining/smaller_by_a_cut}})
)
JOIN patterns AS whole ON whole.pattern_id = whole_id
JOIN patterns AS part ON part.pattern_id = part_id
