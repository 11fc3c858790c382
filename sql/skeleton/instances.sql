-- The `traces` with the numbers of the `alphabet`, and whether `options` make each instance a boundary.
SELECT
    order_id, case_count, "position", start_rank, end_rank, activity_id,
    list_contains(options.boundary, activity) OR list_contains(options.boundary, original) AS is_boundary
FROM traces JOIN alphabet USING (activity) CROSS JOIN options
