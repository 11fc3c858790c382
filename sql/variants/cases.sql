-- Fills `cases` from the `source_cases`.
INSERT INTO cases BY NAME
SELECT source_cases.*, derived.* EXCLUDE (case_id, case_key)
FROM source_cases JOIN ({{include variants/derived_cases}}) AS derived USING (case_id)
ORDER BY derived.case_key
