(
    SELECT * REPLACE (row_number() OVER (ORDER BY number) AS number)
    FROM source_checked
    WHERE reason IS NULL
)
