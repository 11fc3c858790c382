-- Whether an instance is followed by a target, and whether it is preceded by one. Every rule of order
-- rests on this: those of a skeleton, the user's own, and those of `classify` and `compare`.
-- With a boundary, a target counts only if no instance of the boundary lies wholly between the two,
-- and an instance `is_cut_off` from all that is still to come once the boundary has followed it.
--
-- Reads `meetings`: an instance's order_id, start_rank and end_rank, a target_id with its first_end
-- and last_start in that order, and a boundary_id or NULL. Other columns are passed on.
-- A boundary also needs `instances`, and `boundaries` (order_id, boundary_id, start_rank, end_rank).
WITH
bounded AS MATERIALIZED (FROM meetings WHERE boundary_id IS NOT NULL),
targets AS (
    SELECT order_id, activity_id AS target_id, start_rank, end_rank
    FROM instances
    WHERE activity_id IN (SELECT target_id FROM bounded)
),
horizons AS (
    SELECT
        order_id, boundary_id, start_rank, end_rank,
        min(end_rank) OVER (PARTITION BY order_id, boundary_id ORDER BY start_rank DESC) AS next_end,
        max(start_rank) OVER (PARTITION BY order_id, boundary_id ORDER BY end_rank ASC) AS previous_start
    FROM boundaries
)
SELECT
    *,
    coalesce(end_rank < last_start, false) AS is_followed,
    coalesce(first_end < start_rank, false) AS is_preceded,
    false AS is_cut_off
FROM meetings
WHERE boundary_id IS NULL
UNION ALL
SELECT
    x.*,
    coalesce(next_target.start_rank <= next_end, next_target.start_rank IS NOT NULL),
    coalesce(previous_start <= previous_target.end_rank, previous_target.end_rank IS NOT NULL),
    next_end IS NOT NULL
FROM bounded AS x
ASOF LEFT JOIN targets AS next_target ON x.order_id = next_target.order_id
    AND x.target_id = next_target.target_id AND x.end_rank < next_target.start_rank
ASOF LEFT JOIN targets AS previous_target ON x.order_id = previous_target.order_id
    AND x.target_id = previous_target.target_id AND x.start_rank > previous_target.end_rank
ASOF LEFT JOIN (SELECT * EXCLUDE (previous_start) FROM horizons) AS later ON x.order_id = later.order_id
    AND x.boundary_id = later.boundary_id AND x.end_rank < later.start_rank
ASOF LEFT JOIN (SELECT * EXCLUDE (next_end) FROM horizons) AS earlier ON x.order_id = earlier.order_id
    AND x.boundary_id = earlier.boundary_id AND x.start_rank > earlier.end_rank
