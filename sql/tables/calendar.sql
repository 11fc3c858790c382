-- One row per stretch of work or rest within a day of UTC. Moments are microseconds since 1970.
CREATE TABLE infixdb_working_time (
    day INTEGER,  -- Its day, counted from 1970.
    since BIGINT,  -- The moment at which it begins.
    until BIGINT,  -- The moment at which the next begins.
    is_work BOOLEAN,  -- True if it is working time.
    worked_before BIGINT  -- The microseconds of work in all earlier stretches.
);

-- One row per unbroken stretch of working time, from 5 years before the log to 25 years after it.
CREATE VIEW IF NOT EXISTS working_periods AS
SELECT
    make_timestamptz(min(since)) AS start_time,  -- When it begins.
    make_timestamptz(max(until)) AS end_time  -- When it ends.
FROM infixdb_working_time
WHERE is_work
-- Stretches that touch have the same rest before them.
GROUP BY since - worked_before
ORDER BY start_time ASC;
