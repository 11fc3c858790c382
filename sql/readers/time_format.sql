-- Fails if the format is not one that strptime knows.
SELECT try_strptime('', {{format}}) IS NULL
