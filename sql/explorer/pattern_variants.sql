SELECT variant_id, case_count, size, variant
FROM variants
WHERE variant_id IN (SELECT variant_id FROM pattern_variants WHERE pattern_id = $pattern_id)
ORDER BY variant_id
