SELECT
    line,
    CASE
        WHEN try(json_type(text)) IS DISTINCT FROM 'OBJECT' THEN 'it is not a JSON object'
    END AS fault,
    CASE WHEN fault IS NOT NULL THEN text END AS content
FROM source_batch
ORDER BY line
