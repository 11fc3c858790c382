-- The members of each object in source_batch, as text. An array or an inner object stays JSON.
WITH objects AS (
    SELECT "row", CASE WHEN try(json_type(text)) = 'OBJECT' THEN text END AS object
    FROM source_batch
),
members AS (
    SELECT
        "row",
        unnest(json_keys(object)) AS key,
        unnest(json_extract_string(object, '$.*')) AS value,
        unnest(json_type(object, '$.*')) AS type
    FROM objects
)
SELECT
    "row",
    key,
    value,
    CASE
        WHEN type IN ('BIGINT', 'UBIGINT') THEN 'BIGINT'
        WHEN type IN ('DOUBLE', 'BOOLEAN') THEN type
        WHEN type <> 'NULL' THEN 'VARCHAR'
    END AS declared
FROM members
