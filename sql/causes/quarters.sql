-- Per activity and quarter of an hour in which it has `starts`: how many, and that quarter's number on the
-- clock of $zone, from a Monday. `tick` is the longest unit of time of which they are all multiples.
WITH counted AS (
    SELECT
        code, floor(started / 900000000)::BIGINT AS utc_quarter, count(*) AS instances,
        min(CASE WHEN started % 900000000 = 0 THEN 900 WHEN started % 60000000 = 0 THEN 60 ELSE 1 END) * 1000000::BIGINT AS tick,
        sum(ended - started) AS worked, sum(started - ready) AS waited
    FROM starts
    GROUP BY code, utc_quarter
)
FROM counted JOIN (
    SELECT utc_quarter, epoch_us(timezone($zone::VARCHAR, make_timestamptz(utc_quarter * 900000000))) // 900000000
        + 96 * (DATE '1970-01-01' - DATE '0001-01-01') AS quarter
    FROM counted
    GROUP BY utc_quarter
) USING (utc_quarter)
