-- For each file of source_rows in which a `clock` is a number, the fewest and most digits that it has.
WITH numbers AS (SELECT file, whole_digits({{clock}}) AS digits FROM source_rows)
SELECT file, min(length(digits)) AS fewest, max(length(digits)) AS most
FROM numbers
WHERE digits <> ''
GROUP BY file
ORDER BY file
