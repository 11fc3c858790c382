-- The most pairs of instances that overlap in one order, or that share one gap.
SELECT coalesce(max(pairs), 0)
FROM (
    SELECT sum(end_rank - "position") AS pairs FROM order_instances GROUP BY order_id
    UNION ALL
    SELECT befores * afters
    FROM (SELECT gap_after AS gap_id, count(*) AS befores FROM infixdb_slots GROUP BY gap_after)
    JOIN (SELECT gap_before AS gap_id, count(*) AS afters FROM infixdb_slots GROUP BY gap_before) USING (gap_id)
)
