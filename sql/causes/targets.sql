-- What holds for each activity, from its `quarters`. `tick` is the precision of the whole log's times.
WITH
each_one AS (
    SELECT
        code, sum(instances) AS instances, count(DISTINCT quarter // 4) AS hours, max(quarter) - min(quarter) AS span,
        -- The usual time from one start to the next, if a day's work is done in 8 hours.
        count(DISTINCT quarter // 96) * 28800e6 / sum(instances) AS spacing,
        sum(worked) / sum(instances) AS duration, sum(waited) / sum(instances) AS wait,
        min(CASE WHEN tick = 9e8 AND quarter % 4 = 0 THEN 3600000000 ELSE tick END) AS own_tick,
        list_sort(list(DISTINCT quarter % 96)) AS times,
        -- In a log that was not told its zone, midnight moves by an hour with the summer time.
        own_tick = 36e8 AND (times = [0] OR len(times) = 2 AND times[2] - times[1] IN (4, 92) AND $zone = 'UTC') AS is_at_midnight
    FROM quarters
    GROUP BY code
)
SELECT
    each_one.*,
    CASE WHEN bool_and(is_at_midnight) OVER () THEN 86400000000 ELSE min(own_tick) OVER () END AS tick,
    least($together, spacing * $chance_together) AS reach,
    CASE WHEN $has_calendar THEN 0 ELSE code END AS schedule,
    activity IN (SELECT unnest($planned::VARCHAR[]))
        OR activity IN (SELECT activity FROM events GROUP BY activity HAVING bool_and(is_date_only IS TRUE)) AS is_planned,
    -- A job that runs at midnight has such times too, but it lets no case wait for many of its runs.
    is_at_midnight AND tick < 864e8 AND wait > $runs_passed * span * 9e8 / hours AS has_own_dates
FROM each_one JOIN activity_codes USING (code)
