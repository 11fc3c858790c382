-- Each of the `broken_rules` for each case that it is about, with the offending instance.
WITH broken AS (
    SELECT broken_rules.* REPLACE (cases.case_id AS case_id)
    FROM broken_rules JOIN ({{include variants/grouped_cases}}) AS cases USING (order_id, is_open)
    UNION ALL
    FROM broken_rules WHERE case_id IS NOT NULL
)
SELECT broken.*, offender.instance_id
FROM broken
LEFT JOIN activity_instances AS offender
    ON offender.case_id = broken.case_id COLLATE C AND offender."position" = broken."position"
