-- The columns of one table that another lacks.
SELECT column_name, column_type
FROM (DESCRIBE {{source}})
WHERE column_name NOT IN (SELECT column_name FROM (DESCRIBE {{table}}))
