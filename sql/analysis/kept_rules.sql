-- Per side, and source and target that some case of it holds together: how many cases do, and in how many
-- of those every instance of the source is followed by the target, and preceded by it.
--
-- Reads `spans`, with activities from 0 to below $count, and `side_orders` (side, order_id, case_count).
WITH
-- Each side has orders and activities of its own, so that one pass counts all.
sources AS MATERIALIZED (
    SELECT
        order_id::BIGINT << 8 | side AS order_id, side * $count + activity_id AS activity_id,
        occurrences, first_end, last_start, start_rank, end_rank, case_count, true AS is_first, NULL::INTEGER AS boundary_id
    FROM spans JOIN side_orders USING (order_id)
),
presence AS (SELECT order_id, activity_id, occurrences, first_end, last_start FROM sources),
instances AS NOT MATERIALIZED (FROM sources),
boundaries AS (FROM sources WHERE false)
SELECT source_id // $count, source_id % $count, target_id % $count, both_cases, followed, preceded FROM ({{include skeleton/tallies}})
