-- Each activity of the log, and how the skeleton writes it. One that is really called [start], or
-- a.1 while a is split, goes in quotes; so does one that already looks like the result.
--
-- Reads `order_instances` and `options`.
SELECT
    activity AS original,
    CASE
        WHEN replace(activity, '"', '') IN ('[start]', '[end]') OR list_contains(
            list_transform(options.split, lambda pair: replace(pair[1], '"', '') COLLATE C),
            nullif(regexp_extract(replace(activity, '"', ''), '(?s)^(.*)\.[01]$', 1), '')
        ) THEN '"' || replace(activity, '"', '""') || '"'
        ELSE activity
    END AS activity
FROM (SELECT DISTINCT activity FROM order_instances), options
