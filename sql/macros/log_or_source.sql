-- The first stages of a function that reads a log or a source. The source comes first, where no
-- other name can hide it. Whichever of the two is not read stands for the other, so that it binds.
source_table AS NOT MATERIALIZED (
    FROM query_table(CASE
        WHEN source IS NOT NULL THEN source
        WHEN back_to_back IS NULL THEN {{include macros/log_path}} || '.runs'
        ELSE error('OptionError: back_to_back is for a source. To order a log in another way, use `derive`.')
    END)
),
runs AS NOT MATERIALIZED (FROM source_table)
