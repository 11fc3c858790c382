SELECT variant_id, case_count, size, variant
FROM variants
WHERE CASE WHEN $search IS NULL THEN true ELSE contains_infix(variant, $search::VARCHAR) END
ORDER BY variant_id
