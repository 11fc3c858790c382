SELECT pattern_id, variant_id FROM pattern_matches
