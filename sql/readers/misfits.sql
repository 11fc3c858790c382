-- For each column, a value that does not fit its declared type, or NULL if all do.
SELECT [{{misfits}}] AS misfits FROM {{stage}}
