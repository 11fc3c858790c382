-- Per source and target that some case holds together: how many cases do, and in how many of those
-- every instance of the source is followed by the target, and preceded by it.
--
-- Reads `spans`, in which the column {{cases}} counts each order's cases.
WITH
sources AS NOT MATERIALIZED (
    SELECT *, {{cases}} AS case_count, true AS is_first, NULL::INTEGER AS boundary_id FROM spans WHERE {{cases}} > 0
),
presence AS (SELECT order_id, activity_id, occurrences, first_end, last_start FROM sources),
instances AS NOT MATERIALIZED (FROM sources),
boundaries AS (FROM sources WHERE false)
SELECT source_id, target_id, both_cases, followed, preceded FROM ({{include skeleton/tallies}})
