SELECT case_count FROM variants ORDER BY variant_id
