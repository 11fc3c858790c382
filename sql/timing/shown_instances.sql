-- The `order_instances` of some $activities, ranked as if there were no others.
WITH
ordering AS (SELECT true AS is_strict, false AS breaks_ties),
instances AS NOT MATERIALIZED (
    SELECT
        order_id::BIGINT << 32 | "position" AS instance_key, order_id AS case_key, activity,
        start_rank AS started, start_rank AS start_moment, end_rank AS end_moment, NULL::BIGINT AS sort_key
    FROM order_instances
    WHERE activity IN (SELECT unnest($activities::VARCHAR[]))
)
SELECT case_key AS order_id, "position", activity, start_rank, end_rank FROM ({{include variants/ranks}})
