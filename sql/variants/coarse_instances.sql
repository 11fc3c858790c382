-- Moves the moments of `timed_instances` back to when their unit began in the log's time zone.
CREATE OR REPLACE TEMP TABLE timed_instances AS
SELECT * REPLACE (
    unit_start(started, $granularity::VARCHAR, $time_zone::VARCHAR) AS start_moment,
    -- A clock that is put back can return to an earlier unit.
    greatest(
        unit_start(started, $granularity::VARCHAR, $time_zone::VARCHAR),
        unit_start(end_moment, $granularity::VARCHAR, $time_zone::VARCHAR)
    ) AS end_moment
)
FROM timed_instances
