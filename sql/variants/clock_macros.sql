-- Conversions of the moments of clocked_events.sql.
CREATE OR REPLACE TEMP MACRO time_at(moment) AS make_timestamptz((moment >> 10)::BIGINT);

CREATE OR REPLACE TEMP MACRO day_start(moment, zone, days_later := 0) AS
epoch_us(timezone(zone, date_trunc('day', timezone(zone, time_at(moment))) + to_days(days_later)))::moment * 1024;

-- When a moment's unit of time began. Units below a day keep their offset, since an hour of local
-- time can happen twice.
CREATE OR REPLACE TEMP MACRO unit_start(moment, unit, zone) AS
epoch_us(date_trunc(unit, timezone(zone, time_at(moment)))) + CASE
    WHEN unit IN ('day', 'month') THEN 0
    ELSE epoch_us(time_at(moment)) - epoch_us(timezone(zone, time_at(moment)))
END;
