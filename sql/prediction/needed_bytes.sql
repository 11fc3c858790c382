-- About how much memory Python needs: to name outcomes, to learn from up to $instances, and for the open cases.
--
-- Reads `cases`, `open_case_ids` and `order_instances`.
SELECT
    200 * count(*) + 150 * (SELECT count(*) FROM order_instances) + 1000 * least(sum(instance_count), $instances)
    + sum(3000 + 500 * instance_count) FILTER (case_id IN (FROM open_case_ids))
FROM cases
