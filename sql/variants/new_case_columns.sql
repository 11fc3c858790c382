-- The attributes of `source_cases` that `cases` has no column for yet.
SELECT column_name, column_type
FROM (DESCRIBE source_cases)
WHERE column_name NOT IN (SELECT column_name FROM (DESCRIBE cases))
