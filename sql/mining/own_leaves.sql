-- The rows of matched_leaves.sql for one row of `patterns`, in a lateral join.
--
-- Reads `pattern_matches`.
--
-- DuckDB passes a filter on pattern_id, or a join that picks patterns, into a lateral join only if the view
-- computes nothing above it, and only if it is more than an equality: hence the `+ 0`. For the join, nothing
-- inside it may be an unnest, a table function, an ASOF join, or a join on anything but comparisons.
WITH chosen AS (FROM pattern_matches WHERE pattern_matches.pattern_id = patterns.pattern_id + 0)
FROM ({{include mining/matched_leaves}})
