-- The columns that say where a row came from, and the source's own `columns` as far as they are known.
CREATE OR REPLACE TEMP TABLE {{stage}} (
    number BIGINT,  -- Counts from 1 through all files.
    file INTEGER DEFAULT 0,  -- Counts from 0.
    line BIGINT,
    trace BIGINT,  -- The number of the trace that holds it.
    fault VARCHAR,  -- Why it could not be split into cells,
    content VARCHAR,  -- and its text in that case.
    {{columns}}
)
