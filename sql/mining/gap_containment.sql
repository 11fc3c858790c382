-- Each pattern that was mined with gaps, with each other one in which it matches.
--
-- Reads `pattern_parts` and `part_hosts`.
--
-- Its parts are sought one after the other in those of the other. Patterns that start alike share that work.
WITH RECURSIVE
prefixes AS (
    SELECT pattern_id, part_number, part_id, dense_rank() OVER (ORDER BY parts ASC) AS prefix_id
    FROM (SELECT *, list(part_id) OVER (PARTITION BY pattern_id ORDER BY part_number ASC) AS parts FROM pattern_parts)
),
-- As lists, or DuckDB may join every addition to every host before it looks at the prefix.
additions AS (
    SELECT shorter_id AS prefix_id, list(DISTINCT {'part_id': part_id, 'longer_id': prefix_id}) AS added
    FROM (SELECT *, lag(prefix_id, 1, 0) OVER (PARTITION BY pattern_id ORDER BY part_number ASC) AS shorter_id FROM prefixes)
    GROUP BY shorter_id
),
hosted AS (
    SELECT
        pattern_id AS whole_id,
        part_hosts.part_id,
        (part_number::BIGINT << 32) + start_rank AS start_rank,
        (part_number::BIGINT << 32) + end_rank AS end_rank
    FROM pattern_parts JOIN part_hosts ON host_id = pattern_parts.part_id
),
earliest_ends (prefix_id, whole_id, end_rank) AS (
    SELECT DISTINCT 0::BIGINT, whole_id, 0::BIGINT FROM hosted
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
