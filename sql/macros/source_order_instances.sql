-- The `order_instances` of the `source_cases`, each with its `list_place` in their lists.
--
-- Reads `back_to_back` in the one row of `arguments` too.
WITH
ordering AS (SELECT back_to_back = 'concurrent' AS is_strict, false AS breaks_ties FROM arguments),
instances AS MATERIALIZED (
    SELECT order_id::BIGINT << 32 | list_place AS instance_key, order_id AS case_key, started AS start_moment, NULL::BIGINT AS sort_key, *
    FROM (
        SELECT
            order_id,
            unnest(range(1, len(activities) + 1)) AS list_place,
            unnest(activities) COLLATE C AS activity,
            unnest(moments[:len(activities)]) AS started,
            unnest(moments[len(activities) + 1:]) AS end_moment
        FROM source_cases
        WHERE activities IS NOT NULL
    )
)
SELECT order_id, "position", activity, start_rank, end_rank, list_place FROM ({{include variants/ranks}})
