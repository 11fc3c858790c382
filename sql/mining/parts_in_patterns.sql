-- Each match of a part in a pattern. It is wholly after the matches whose end_rank is below its start_rank.
--
-- Reads `units` and `parts`, from containment.sql.
--
-- A walk is matched in the walks of the patterns, not in each of them, so a start that they share is
-- searched once. Lists stand where DuckDB might otherwise join two large tables first.
-- A stored view forgets MATERIALIZED, so what the recursion reads is read by its start too, and made only once.
WITH RECURSIVE
labels AS (
    SELECT *, list_aggregate([1::BIGINT << (it % 61) FOR it IN items], 'bit_or') AS bits
    FROM (SELECT DISTINCT label_id, kind, items FROM units)
),
-- A part that is one activity is found in a unit of any kind. Bits are far quicker to compare than lists.
likely AS (
    SELECT label.label_id, form.label_id AS form_id
    FROM labels AS label
    JOIN (SELECT label_id, bits, unnest([kind, 'activity']) AS kind, item FROM (SELECT *, unnest(items) AS item FROM labels)) AS form
        ON form.kind = label.kind AND form.item = label.items[1] AND label.bits & ~form.bits = 0
),
fits AS (
    SELECT DISTINCT label_id, form_id
    FROM likely JOIN labels AS label USING (label_id) JOIN (SELECT label_id AS form_id, items FROM labels) AS form USING (form_id)
    WHERE CASE WHEN greatest(label.items[-1], form.items[-1]) <= 61 THEN true ELSE list_has_all(form.items, label.items) END
),
-- On; down and in; and from nowhere to any unit.
moves AS (
    SELECT source.walk_id AS host_id, target.walk_id AS target_id, target.place, target.label_id AS form_id, target.level - source.level AS depth_change, false AS skips_units
    FROM units AS source JOIN units AS target USING (pattern_id, part_number)
    WHERE target.place = source.after
    UNION
    SELECT source.walk_id, target.walk_id, target.place, target.label_id, target.level - source.level, target.has_elder
    FROM units AS source JOIN units AS target ON target.pattern_id = source.pattern_id AND target.block_id = source.unit_id
    UNION
    SELECT NULL, walk_id, place, label_id, NULL, false FROM units
),
tries AS (
    SELECT host_id, list(struct_pack(target_id, place, depth_change, label_id, skips_units)) AS tries
    FROM moves JOIN fits USING (form_id)
    GROUP BY host_id
),
steps AS (
    SELECT DISTINCT
        lag(walk_id) OVER (PARTITION BY pattern_id, part_number ORDER BY place ASC) AS shorter_id,
        walk_id, depth_change, label_id, level, level = 2 * (place - 1) AS is_free
    FROM units
),
matches (walk_id, host_id, first_place, top_place) AS (
    SELECT walk_id, target_id, place, place
    FROM (SELECT unnest(tries, recursive := true) FROM tries WHERE host_id IS NULL) JOIN steps USING (label_id)
    WHERE shorter_id IS NULL
    UNION ALL
    SELECT walk_id, target_id, first_place, CASE WHEN level = 0 THEN place ELSE top_place END
    FROM (SELECT walk_id AS shorter_id, first_place, top_place, unnest(tries, recursive := true) FROM matches JOIN tries USING (host_id))
    JOIN steps USING (shorter_id, depth_change, label_id)
    WHERE is_free OR NOT skips_units
)
SELECT
    part_id,
    host.pattern_id AS whole_id,
    (host.part_number << 32) + first_place AS start_rank,
    (host.part_number << 32) + top.after - 1 AS end_rank
FROM matches
JOIN (SELECT DISTINCT part_id FROM parts) ON part_id = matches.walk_id
JOIN units AS host ON host.walk_id = host_id
JOIN units AS top ON top.pattern_id = host.pattern_id AND top.part_number = host.part_number AND top.place = top_place
