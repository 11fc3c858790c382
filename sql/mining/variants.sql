-- What the miner needs of a log, as one row of lists.
--
-- Reads `variants`, `variant_nodes`, `cases` and `open_case_ids`.
WITH
opened AS (
    SELECT variant_id, count(*) AS open_count
    FROM cases
    WHERE case_id COLLATE C IN (SELECT case_id FROM open_case_ids)
    GROUP BY variant_id
),
named AS (SELECT activity COLLATE C AS activity FROM variant_nodes WHERE activity IS NOT NULL),
names AS (
    SELECT *, row_number() OVER (ORDER BY activity ASC) - 1 AS code
    FROM ({{include variants/spellings}})
)
SELECT
    (SELECT list(activity ORDER BY code ASC) FROM names) AS activities,
    (SELECT list(spelling ORDER BY code ASC) FROM names) AS spellings,
    (SELECT list(case_count ORDER BY variant_id ASC) FROM variants) AS case_counts,
    (SELECT count(*) FROM cases) AS cases,
    (SELECT list(coalesce(open_count, 0) ORDER BY variant_id ASC) FROM variants LEFT JOIN opened USING (variant_id)) AS open_counts,
    (SELECT count(*) FROM open_case_ids) AS open_cases,
    (
        SELECT list({
            'variant_id': variant_id,
            'node_id': node_id,
            'depth': depth,
            'operator': CASE operator
                WHEN 'sequence' THEN 1 WHEN 'concurrent' THEN 2 WHEN 'fall_through' THEN 3 ELSE 0
            END,
            'activity': code::INTEGER
        })
        FROM variant_nodes LEFT JOIN names USING (activity)
    ) AS nodes
