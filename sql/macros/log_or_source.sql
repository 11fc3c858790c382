-- The source of a function that reads a log or a source. Without one, it is the log's `runs`.
-- Whichever of the two is not read stands for the other, so that it binds.
FROM query_table(CASE
    WHEN source IS NOT NULL THEN source
    WHEN back_to_back IS NULL THEN {{log_path}} || '.runs'
    ELSE error('OptionError: back_to_back is for a source. To order a log in another way, use `derive`.')
END)
