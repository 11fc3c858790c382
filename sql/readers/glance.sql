-- What the first rows show of a column.
WITH
glimpse AS (
    SELECT {{case}} AS case_key, [{{activity}}] AS activity, lower(trim({{column}}::VARCHAR)) AS word
    FROM source_rows
    WHERE word <> ''
    LIMIT 20000
),
timed_cases AS (
    SELECT count(*) AS events, min(word) <> max(word) AS varies
    FROM glimpse
    WHERE regexp_matches(word, '\d[-/. ]\w+[-/. ]\d\d|\d:\d\d|^1\d{9}(\d{3})*$')
    GROUP BY case_key
)
SELECT
    count(*) = 0 AS is_empty,
    count(*) < 2 * count(*) FILTER (
        regexp_full_match(word, '\d\d?[:.]\d\d[\d:.,]*\s?([ap]m)?(z|[+-][\d:]+)?|\d{4,6}')
    ) AS holds_clocks,
    count(*) FILTER (word LIKE '%:%' AND word NOT LIKE '%00:00:00%') > 0 AS shows_hours,
    EXISTS (FROM timed_cases WHERE varies) AS times_events,
    (SELECT count(*) FROM timed_cases WHERE events > 1) AS timed_cases,
    EXISTS (
        SELECT 1 FROM glimpse
        GROUP BY case_key, activity
        HAVING bool_or(word IN ('start', 'started')) AND bool_or(word IN ('complete', 'completed', 'end'))
    ) AS pairs_events
FROM glimpse
