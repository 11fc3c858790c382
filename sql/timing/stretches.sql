-- Cuts the time of each schedule into stretches of work and of rest, none longer than a day of UTC, so
-- that a moment finds its stretch by a join on the day. Moments are microseconds since 1970, and days
-- are counted from then too.
--
-- Reads `weekly_hours` (schedule, weekday from 0 for Monday, and the minutes of the day at which it opens
-- and closes on the clock of $zone) and `horizons` (schedule, first_day, last_day). Leaves out $holidays.
WITH
days AS MATERIALIZED (SELECT schedule, unnest(range(first_day - 1, last_day + 2)) AS day FROM horizons),
midnights AS (SELECT DISTINCT day * 86400000000 AS moment FROM days),
-- Time zones are slow to look up, so only a day on which the clocks change is read by the quarter hour.
samples AS (
    SELECT unnest(range(moment, moment + CASE WHEN shift <> next_shift THEN 86400000000 ELSE 1 END, 900000000)) AS moment
    FROM (
        SELECT
            moment, epoch_us(timezone($zone::VARCHAR, make_timestamptz(moment))) - moment AS shift,
            lead(shift) OVER (ORDER BY moment) AS next_shift
        FROM midnights
    )
),
shifts AS MATERIALIZED (
    SELECT shift, moment AS since, lead(moment, 1, 1::BIGINT << 62) OVER (ORDER BY moment) AS until
    FROM (
        SELECT moment, epoch_us(timezone($zone::VARCHAR, make_timestamptz(moment))) - moment AS shift
        FROM samples
        QUALIFY shift IS DISTINCT FROM lag(shift) OVER (ORDER BY moment)
    )
),
local_periods AS (
    SELECT schedule, (day * 1440 + opens) * 60000000 AS opened, (day * 1440 + closes) * 60000000 AS closed
    FROM days JOIN weekly_hours USING (schedule)
    WHERE weekday = (day % 7 + 10) % 7 AND day NOT IN (SELECT unnest($holidays::DATE[]) - DATE '1970-01-01')
),
-- An hour that the clock shows twice counts twice, and one that it skips does not count.
edges AS (
    SELECT schedule, unnest([greatest(opened - shift, since), least(closed - shift, until)]) AS moment, unnest([1, -1]) AS change
    FROM local_periods JOIN shifts ON opened < until + shift AND closed > since + shift
    UNION ALL
    SELECT schedule, day * 86400000000, 0 FROM days
),
stretches AS (
    SELECT
        schedule, floor(moment / 86400000000)::INTEGER AS day, moment AS since, lead(moment) OVER in_turn AS until,
        sum(sum(change)) OVER in_turn > 0 AS is_work
    FROM edges
    GROUP BY schedule, moment
    WINDOW in_turn AS (PARTITION BY schedule ORDER BY moment)
)
SELECT
    stretches.*,
    coalesce(sum(is_work::INTEGER * (until - since)) OVER (
        PARTITION BY schedule ORDER BY since ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), 0)::BIGINT AS worked_before
FROM stretches JOIN horizons USING (schedule)
WHERE day BETWEEN first_day AND last_day
