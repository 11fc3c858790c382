-- For each instance and each activity of its order: does that activity come after it, and before
-- it? There are two ways to tell, and `options` leaves one of them without input.
--
-- Reads the stages of traces.sql. Without a boundary, only the instances in `watched` are asked.
SELECT
    order_id, a.case_count, "position", end_rank, a.activity_id * 2048 + b.activity_id AS pair,
    end_rank < b.last_start AS is_followed,
    start_rank > b.first_end AS is_preceded
FROM watched AS a
JOIN presence AS b USING (order_id)
/* with boundary */
WHERE (SELECT len(options.boundary) = 0 FROM options)
UNION ALL
SELECT
    order_id, a.case_count, "position", end_rank, a.activity_id * 2048 + b.activity_id,
    count(*) FILTER (a.activity_id = b.activity_id) OVER (
        PARTITION BY order_id, b.activity_id ORDER BY start_rank ASC
        RANGE BETWEEN end_rank - start_rank + 1 FOLLOWING AND horizon_after - start_rank FOLLOWING
    ) > 0,
    count(*) FILTER (a.activity_id = b.activity_id) OVER (
        PARTITION BY order_id, b.activity_id ORDER BY end_rank ASC
        RANGE BETWEEN end_rank - horizon_before PRECEDING AND end_rank - start_rank + 1 PRECEDING
    ) > 0
FROM (
    -- An instance sees as far as the nearest boundary instance on either side reaches.
    SELECT
        *,
        coalesce(min(end_rank) FILTER (is_boundary) OVER later, 2000000001) AS horizon_after,
        coalesce(max(start_rank) FILTER (is_boundary) OVER earlier, -1) AS horizon_before
    FROM instances
    WHERE (SELECT len(options.boundary) > 0 FROM options)
    WINDOW
        later AS (
            PARTITION BY order_id ORDER BY start_rank ASC
            RANGE BETWEEN end_rank - start_rank + 1 FOLLOWING AND UNBOUNDED FOLLOWING
        ),
        earlier AS (
            PARTITION BY order_id ORDER BY end_rank ASC
            RANGE BETWEEN UNBOUNDED PRECEDING AND end_rank - start_rank + 1 PRECEDING
        )
) AS a
JOIN presence AS b USING (order_id)
/* end */
