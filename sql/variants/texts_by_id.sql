SELECT variant_id, variant FROM variants ORDER BY variant_id
