FROM pattern_timings WHERE pattern_id = $pattern_id
