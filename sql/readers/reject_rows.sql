INSERT INTO rejected_rows
SELECT $names[file + 1], line, reason, coalesce(content, json_object({{cells}})::VARCHAR)
FROM source_checked
WHERE reason IS NOT NULL
ORDER BY number;

SELECT count(*) AS row_count FROM rejected_rows;
