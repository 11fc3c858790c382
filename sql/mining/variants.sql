-- What the miner needs of a log, as one row of lists.
--
-- Reads `variants`, `variant_nodes`, `cases` and `open_case_ids`.
WITH
-- The nodes by what they are, so that no name is repeated.
named AS MATERIALIZED (
    SELECT
        activity,
        CASE operator
            WHEN 'sequence' THEN 1 WHEN 'concurrent' THEN 2 WHEN 'fall_through' THEN 3 ELSE 0
        END AS operator,
        list({'variant_id': variant_id, 'node_id': node_id, 'depth': depth}) AS nodes
    FROM (SELECT * REPLACE (activity COLLATE C AS activity, operator COLLATE C AS operator) FROM variant_nodes) AS node
    GROUP BY activity, node.operator
)
SELECT
    (
        SELECT list({'activity': activity::VARCHAR, 'spelling': spelling, 'operator': operator, 'nodes': nodes})
        FROM named LEFT JOIN ({{include variants/spellings}}) USING (activity)
    ) AS labels,
    (SELECT list({'variant_id': variant_id, 'case_count': case_count}) FROM variants) AS variants,
    (SELECT count(*) FROM cases) AS cases,
    (
        SELECT list(coalesce(variant_id, 0))
        FROM cases
        WHERE case_id COLLATE C IN (SELECT case_id FROM open_case_ids)
    ) AS open_variant_ids,
    try(parse_formatted_bytes(current_setting('memory_limit'))) AS memory
