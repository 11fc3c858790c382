-- A number for each activity of the `traces`, since pairs are cheaper to count by number.
-- There are up to three rules for every pair, hence the limit, in which [start] and [end] do not count.
SELECT
    activity,
    CASE
        WHEN count(*) OVER () - 2 <= most THEN row_number() OVER (ORDER BY activity ASC)::SMALLINT
        ELSE error(format(
            'LimitError: A log skeleton takes at most {:,} activities, and these cases have '
                || '{:,}. Filter the cases, or load the log with a coarser --activity.',
            most, count(*) OVER () - 2
        ))
    END AS activity_id
FROM (SELECT DISTINCT activity, 2000 AS most FROM traces)
