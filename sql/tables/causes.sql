-- One row per path that has waits, with their causes and what shows them.
CREATE TABLE path_causes (
    path_id INTEGER,  -- Counts from 1 by source and target.
    source VARCHAR,  -- The activity before the waits.
    target VARCHAR,  -- The activity after them.
    seconds DOUBLE,  -- All their time, which the next six columns split by cause.
    planned_seconds DOUBLE,  -- The target has a date of its own. This is all of the time, or none.
    timer_seconds DOUBLE,  -- A fixed period has to pass.
    batch_seconds DOUBLE,  -- The other cases of a batch are not all ready.
    off_hours_seconds DOUBLE,  -- Nobody does this work now.
    queue_seconds DOUBLE,  -- Other work goes first.
    other_seconds DOUBLE,  -- The log does not say.
    timer_length_seconds DOUBLE,  -- The fixed period. NULL if there is none.
    batch_size DOUBLE,  -- The median size of the target's batches. NULL if it has none.
    queue_sign VARCHAR,  -- order if cases are served as they arrive, backlog if waits grow with it, or NULL.
    weekdays INTEGER[],  -- The days of nearly all starts of the target, from 0 for Monday. NULL if it is done at all hours.
    quarter_hours INTEGER[]  -- Likewise the quarters of an hour of the day, from 0, in the log's time zone.
);

-- One row per wait, with the seconds of each cause. Waits that nothing tells apart share a row.
CREATE TABLE infixdb_wait_causes (
    event_id BIGINT,  -- The last event of its target; joins to events.
    path_id INTEGER,  -- Joins to path_causes.
    start_time TIMESTAMPTZ,  -- As in waits.
    seconds DOUBLE[]  -- In the order of the columns of path_causes.
);

-- One row per wait and cause of it. A wait's rows add up to it.
CREATE VIEW IF NOT EXISTS wait_causes AS
SELECT
    case_id AS case_id,  -- The case; joins to cases.
    source AS source,  -- As in waits.
    target AS target,  -- As in waits.
    start_time AS start_time,  -- When the wait began, as in waits.
    cause AS cause,  -- planned, timer, batch, off_hours, queue or other.
    seconds AS seconds  -- The part of the wait that has this cause.
FROM (
    SELECT
        event.case_id, path.source, path.target, wait.start_time, unnest(wait.seconds) AS seconds,
        unnest(['planned', 'timer', 'batch', 'off_hours', 'queue', 'other']) AS cause
    FROM infixdb_wait_causes AS wait
    JOIN path_causes AS path ON path.path_id = wait.path_id
    JOIN events AS event ON event.event_id = wait.event_id
)
WHERE seconds > 0;
