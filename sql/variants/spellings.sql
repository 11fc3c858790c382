-- How the activities of `named` are written in the text of a variant or pattern.
SELECT
    activity,
    CASE
        WHEN regexp_matches(activity::VARCHAR, '^$|^ |[ +]$|\.\.\.|[\p{Cc}(){}\[\],"|>]')
            THEN '"' || replace(activity::VARCHAR, '"', '""') || '"'
        ELSE activity::VARCHAR
    END AS spelling
FROM (SELECT DISTINCT activity FROM named)
