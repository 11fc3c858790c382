-- What the miner needs of a log, as one row of lists.
--
-- Reads `variants`, `variant_nodes`, `cases` and `open_case_ids`.
WITH named AS (SELECT activity COLLATE C AS activity FROM variant_nodes WHERE activity IS NOT NULL)
SELECT
    (
        SELECT list({'activity': activity::VARCHAR, 'spelling': spelling})
        FROM ({{include variants/spellings}})
    ) AS names,
    (SELECT list({'variant_id': variant_id, 'case_count': case_count}) FROM variants) AS variants,
    (SELECT count(*) FROM cases) AS cases,
    (
        SELECT list(coalesce(variant_id, 0))
        FROM cases
        WHERE case_id COLLATE C IN (SELECT case_id FROM open_case_ids)
    ) AS open_variant_ids,
    (
        SELECT list({
            'variant_id': variant_id,
            'node_id': node_id,
            'depth': depth,
            'operator': CASE operator
                WHEN 'sequence' THEN 1 WHEN 'concurrent' THEN 2 WHEN 'fall_through' THEN 3 ELSE 0
            END,
            'activity': activity::VARCHAR
        })
        FROM variant_nodes
    ) AS nodes,
    try(parse_formatted_bytes(current_setting('memory_limit'))) AS memory
