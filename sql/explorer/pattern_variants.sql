-- The variants in which a pattern matches, with all their cases, or with the $closed ones.
SELECT variant_id, counted.case_count, size, variant
FROM variants
JOIN (
    SELECT variant_id, count(*) AS case_count
    FROM cases
    WHERE NOT $closed OR case_id NOT IN (SELECT case_id FROM open_case_ids)
    GROUP BY variant_id
) AS counted USING (variant_id)
WHERE variant_id IN (SELECT variant_id FROM pattern_variants WHERE pattern_id = $pattern_id)
ORDER BY variant_id
