-- What the views on patterns grow with, found without running them.
SELECT
    count(*) AS pattern_count,
    coalesce(sum(case_count), 0) AS pattern_case_count,
    (
        SELECT coalesce(sum(variants.case_count * patterns.activity_count), 0)
        FROM pattern_matches JOIN patterns USING (pattern_id) JOIN variants USING (variant_id)
    ) AS matched_instance_count
FROM patterns
