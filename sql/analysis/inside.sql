-- The list is spelled out so that the view works on these patterns only.
SELECT pattern_id, median_seconds FROM pattern_timings WHERE pattern_id IN ({{pattern_ids}})
