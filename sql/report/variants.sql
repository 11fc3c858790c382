SELECT variant_id, case_count, variant FROM variants ORDER BY variant_id LIMIT $limit
