SELECT case_count, case_count / (SELECT count(*) FROM cases) AS share, variant
FROM variants
ORDER BY variant_id
LIMIT $limit
