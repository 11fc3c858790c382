-- What the views on patterns grow with, found without running them.
WITH set_sizes AS (
    SELECT match_set_id, sum(case_count) AS match_count
    FROM match_sets JOIN variants USING (variant_id)
    GROUP BY match_set_id
)
SELECT
    count(*) AS pattern_count,
    coalesce(sum(variant_count), 0) AS pattern_variant_count,
    coalesce(sum(case_count), 0) AS pattern_case_count,
    coalesce(sum(coalesce(match_count, case_count) * activity_count), 0) AS matched_instance_count
FROM patterns
-- A pattern that was mined with gaps has no set, and occurs at least once in each of its cases.
LEFT JOIN pattern_match_sets USING (pattern_id)
LEFT JOIN set_sizes USING (match_set_id)
