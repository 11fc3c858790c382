-- The bridge from cases to patterns, for a dashboard.
SELECT case_id, pattern_id
FROM {{ ref("frequent_patterns") }}
JOIN {{ ref("case_variants") }} ON contains_infix(variant, pattern)
