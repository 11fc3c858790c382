SELECT min(value) AS value
FROM (SELECT {{value}} AS value FROM source_rows)
WHERE try_cast(value AS DOUBLE) IS NULL
