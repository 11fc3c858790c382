-- Each activity of the log, and how the skeleton writes it. One that is really called [start], or
-- a.1 while a is split, goes in quotes; so does one that already looks like the result.
WITH artificial AS (
    SELECT unnest(['[start]', '[end]']) AS name
    UNION ALL
    SELECT replace(splitter[1], '"', '') || unnest(['.0', '.1'])
    FROM (SELECT unnest(options.split) AS splitter FROM options)
)
SELECT
    activity AS original,
    CASE
        WHEN replace(activity, '"', '') IN (FROM artificial)
            THEN '"' || replace(activity, '"', '""') || '"'
        ELSE activity
    END AS activity
FROM (SELECT DISTINCT activity FROM order_instances)
