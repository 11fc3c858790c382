-- Each pattern with each other one in which it matches.
--
-- Reads what pattern_units.sql does.
--
-- Its parts are sought one after the other. Patterns that start with the same parts share that work.
WITH RECURSIVE
units AS ({{include mining/pattern_units}}),
parts AS (SELECT pattern_id, part_number, max_by(walk_id, place) AS part_id FROM units GROUP BY pattern_id, part_number),
hosted AS ({{include mining/parts_in_patterns}}),
prefixes AS (
    SELECT pattern_id, part_number, part_id, dense_rank() OVER (ORDER BY part_ids ASC) AS prefix_id
    FROM (SELECT *, list(part_id) OVER (PARTITION BY pattern_id ORDER BY part_number ASC) AS part_ids FROM parts)
),
-- As lists, or DuckDB may join every addition to every host before it looks at the prefix.
additions AS (
    SELECT shorter_id AS prefix_id, list(DISTINCT {'part_id': part_id, 'longer_id': prefix_id}) AS added
    FROM (SELECT *, lag(prefix_id) OVER (PARTITION BY pattern_id ORDER BY part_number ASC) AS shorter_id FROM prefixes)
    GROUP BY shorter_id
),
earliest_ends (prefix_id, whole_id, end_rank) AS (
    SELECT longer_id, whole_id, min(end_rank)
    FROM (SELECT unnest(added, recursive := true) FROM additions WHERE prefix_id IS NULL) JOIN hosted USING (part_id)
    GROUP BY longer_id, whole_id
    UNION ALL
    SELECT longer_id, here.whole_id, min(hosted.end_rank)
    FROM (SELECT whole_id, end_rank, unnest(added, recursive := true) FROM earliest_ends JOIN additions USING (prefix_id)) AS here
    JOIN hosted ON hosted.part_id = here.part_id AND hosted.whole_id = here.whole_id AND hosted.start_rank > here.end_rank
    GROUP BY longer_id, here.whole_id
)
SELECT pattern_id AS part_id, whole_id
FROM earliest_ends
JOIN (SELECT pattern_id, max_by(prefix_id, part_number) AS prefix_id FROM prefixes GROUP BY pattern_id) USING (prefix_id)
WHERE pattern_id <> whole_id
