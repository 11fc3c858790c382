-- Each part of a pattern as a walk from unit to unit, as mining/forest.py defines them. An infix is one part.
--
-- Reads `compared` (pattern_id) and `pattern_nodes`.
--
-- Walks that start alike have the same `walk_id` that far. `after` is the first place past a unit's subtree.
WITH
nodes AS (
    SELECT
        *,
        count(*) FILTER (parent_id IS NULL) OVER (PARTITION BY pattern_id ORDER BY node_id ASC) AS part_number,
        dense_rank() OVER (ORDER BY activity COLLATE C ASC, is_loop ASC, is_artificial ASC) AS leaf
    FROM pattern_nodes JOIN compared USING (pattern_id)
),
members AS (
    SELECT
        node.*,
        CASE WHEN node.operator IS NULL AND parent.operator <> 'sequence' THEN parent.node_id ELSE node.node_id END AS unit_id,
        CASE WHEN parent.operator = 'sequence' THEN parent.parent_id ELSE parent.node_id END AS block_id,
        parent.operator = 'sequence' AND node."position" > 1 AS has_elder,
        -- Copies of a leaf differ, so that multisets compare as sets.
        row_number() OVER (PARTITION BY node.pattern_id, unit_id, node.leaf) AS copy
    FROM nodes AS node LEFT JOIN nodes AS parent ON parent.pattern_id = node.pattern_id AND parent.node_id = node.parent_id
    WHERE node.operator IS DISTINCT FROM 'sequence'
),
steps AS (
    SELECT
        pattern_id, part_number, unit_id, block_id, has_elder, items,
        coalesce(operator, CASE WHEN parent_id IS NULL THEN 'activity' ELSE 'leaf' END) AS kind,
        dense_rank() OVER (ORDER BY kind ASC, items ASC) AS label_id,
        row_number() OVER part AS place,
        depth - first(depth) OVER part AS level,
        depth - lag(depth) OVER part AS depth_change,
        coalesce(lead(depth) OVER part - first(depth) OVER part, 0) AS next_level
    FROM members
    JOIN (
        SELECT pattern_id, unit_id, list_sort(list(item), 'ASC') AS items
        FROM (SELECT *, dense_rank() OVER (ORDER BY copy ASC, leaf ASC) AS item FROM members WHERE operator IS NULL)
        GROUP BY pattern_id, unit_id
    ) USING (pattern_id, unit_id)
    WHERE node_id = unit_id
    WINDOW part AS (PARTITION BY pattern_id, part_number ORDER BY unit_id ASC)
),
last_descendants AS (
    SELECT pattern_id, block.unit_id, min(later.place) AS last_place
    FROM steps AS block JOIN steps AS later USING (pattern_id, part_number)
    WHERE block.next_level > block.level AND later.place > block.place AND later.next_level <= block.level
    GROUP BY pattern_id, block.unit_id
),
walks AS (
    SELECT
        *,
        coalesce(last_place, place) + 1 AS after,
        bit_xor(md5_number(concat_ws(' ', place, level, label_id))) OVER (PARTITION BY pattern_id, part_number ORDER BY place ASC) AS checksum
    FROM steps LEFT JOIN last_descendants USING (pattern_id, unit_id)
)
SELECT * EXCLUDE (checksum), dense_rank() OVER (ORDER BY checksum ASC) AS walk_id FROM walks
