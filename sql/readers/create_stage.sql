-- The columns that say where a row came from. The source's own are added as they turn up.
CREATE TEMP TABLE {{stage}} (
    number BIGINT,  -- Counts from 1 through all files.
    file INTEGER DEFAULT 0,  -- Counts from 0.
    line BIGINT,
    trace BIGINT,  -- The number of the trace that holds it.
    fault VARCHAR,  -- Why it could not be split into cells,
    content VARCHAR  -- and its text in that case.
)
