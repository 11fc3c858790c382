SELECT pattern_id
FROM {{ ref("frequent_patterns") }}
LEFT JOIN {{ ref("case_patterns") }} USING (pattern_id)
GROUP BY pattern_id, case_count
HAVING count(case_id) <> case_count
