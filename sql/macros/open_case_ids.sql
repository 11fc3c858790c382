-- The cases that `closed_only` leaves out. Only then is their table read, which an old log lacks.
FROM query_table(CASE
    WHEN source IS NULL THEN {{log_path}} || CASE WHEN closed_only THEN '.open_case_ids' ELSE '.cases' END
    ELSE 'runs'
END)
WHERE closed_only::BOOLEAN
