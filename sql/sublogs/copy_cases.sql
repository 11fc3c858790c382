-- The `chosen_cases` of the parent's `cases` as a reader would leave them: some `columns`, in order.
CREATE TEMP TABLE source_cases AS
SELECT {{columns}}
FROM (SELECT row_number() OVER () AS "#place", * FROM {{cases}})
SEMI JOIN chosen_cases USING (case_id)
ORDER BY "#place"
