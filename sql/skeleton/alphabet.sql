-- Pairs are counted by number, which is cheaper than by name. There are up to three rules for
-- every pair, hence the limit, in which [start] and [end] do not count.
SELECT
    activity,
    CASE
        WHEN count(*) OVER () - 2 <= 2000 THEN row_number() OVER (ORDER BY activity)::INTEGER
        ELSE error(format(
            'A log skeleton takes at most 2,000 activities, and these cases have {:,}. '
                || 'Filter the cases, or load the log with a coarser --activity.',
            count(*) OVER () - 2
        ))
    END AS activity_id
FROM (SELECT DISTINCT activity FROM split_instances)
