-- A row for each of the `times` that a row of source_rows has, with its place among them. A row that could
-- not be split into cells stays one row, and is no trace.
FROM (
    SELECT *, unnest([{{times}}]) AS moment, unnest([{{names}}]) AS milestone, generate_subscripts([{{names}}], 1) AS part
    FROM (SELECT number - count(fault) OVER (ORDER BY number) AS trace, COLUMNS(lambda name: name <> 'trace') FROM source_rows)
)
WHERE CASE WHEN fault IS NULL THEN moment NOTNULL ELSE part = 1 END
