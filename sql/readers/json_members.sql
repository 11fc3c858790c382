-- The members of each object in source_batch, as text. An array or an inner object stays JSON.
WITH objects AS (
    SELECT "row", CASE WHEN try(json_type(text)) = 'OBJECT' THEN text END AS object
    FROM source_batch
),
members AS (
    SELECT
        "row",
        unnest(json_keys(object)) AS key,
        unnest(json_extract_string(object, '$.*')) AS written,
        unnest(json_type(object, '$.*')) AS type
    FROM objects
)
SELECT
    "row",
    key,
    -- Python writes a data frame's gaps as NaN.
    CASE WHEN NOT (type = 'DOUBLE' AND written = 'NaN') THEN written END AS value,
    CASE
        WHEN value IS NULL THEN NULL
        WHEN type IN ('BIGINT', 'UBIGINT') THEN 'BIGINT'
        WHEN type IN ('DOUBLE', 'BOOLEAN') THEN type
        ELSE 'VARCHAR'
    END AS declared
FROM members
