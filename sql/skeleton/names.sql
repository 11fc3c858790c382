-- The names that an option can refer to.
WITH options AS ({{include skeleton/bound_options}})
FROM ({{include skeleton/spellings}})
