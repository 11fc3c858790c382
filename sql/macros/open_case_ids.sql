-- The cases that `closed_only` leaves out. Only then is their table read, which an old log lacks.
SELECT case_id
FROM query_table({{include macros/log_path}} || CASE WHEN closed_only THEN '.open_case_ids' ELSE '.cases' END)
WHERE closed_only::BOOLEAN
