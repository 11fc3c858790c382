SELECT case_id, coalesce(variant_id, 0) AS variant_id FROM cases ORDER BY case_id
