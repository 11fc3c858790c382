-- Whether two columns of source_rows, `one` and the `other`, are written alike in every row.
SELECT NOT EXISTS (
    FROM source_rows WHERE {{one}}::VARCHAR IS DISTINCT FROM {{other}}::VARCHAR
) AS are_equal
