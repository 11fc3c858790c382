-- What the miner needs of a log besides its nodes, as one row.
--
-- Reads `variants`, `variant_nodes` and `cases`.
WITH named AS (SELECT activity COLLATE C AS activity FROM variant_nodes WHERE activity IS NOT NULL)
SELECT
    (
        SELECT coalesce(list({'activity': activity::VARCHAR, 'spelling': spelling}), [])
        FROM ({{include variants/spellings}})
    ) AS spellings,
    (SELECT coalesce(list(case_count ORDER BY variant_id ASC), []) FROM variants) AS case_counts,
    (SELECT count(*) FROM cases) AS cases
