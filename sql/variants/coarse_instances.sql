-- Moves each moment of `timed_instances` back to when its unit began in the log's time zone. Units
-- below a day keep their offset, since an hour of local time can happen twice.
CREATE OR REPLACE TEMP MACRO unit_start(moment, unit, zone) AS
epoch_us(date_trunc(unit, timezone(zone, moment))) + CASE
    WHEN unit IN ('day', 'month') THEN 0
    ELSE epoch_us(moment) - epoch_us(timezone(zone, moment))
END;

CREATE OR REPLACE TEMP TABLE timed_instances AS
SELECT * REPLACE (
    unit_start(start_time, $granularity::VARCHAR, $time_zone::VARCHAR) AS start_moment,
    -- A clock that is put back can return to an earlier unit.
    greatest(
        unit_start(start_time, $granularity::VARCHAR, $time_zone::VARCHAR),
        unit_start(
            make_timestamptz((end_moment // 1000)::BIGINT), $granularity::VARCHAR, $time_zone::VARCHAR
        )
    ) AS end_moment
)
FROM timed_instances;
