-- What the first rows show of a column.
WITH glimpse AS (
    SELECT {{case}} AS case_key, [{{activity}}] AS activity, lower(trim({{column}}::VARCHAR)) AS word
    FROM source_rows
    WHERE word <> ''
    LIMIT 20000
)
SELECT
    count(*) = 0 AS is_empty,
    2 * count(*) FILTER (regexp_full_match(word, '\d\d?[:.]\d\d[\d:.,]*\s?([ap]m)?(z|[+-][\d:]+)?|\d{4,6}'))
        > count(*) AS holds_clocks,
    EXISTS (
        SELECT 1 FROM glimpse
        WHERE regexp_matches(word, '\d[-/. ]\w+[-/. ]\d\d|\d:\d\d')
        GROUP BY case_key HAVING min(word) <> max(word)
    ) AS times_events,
    EXISTS (
        SELECT 1 FROM glimpse
        GROUP BY case_key, activity
        HAVING bool_or(word IN ('start', 'started')) AND bool_or(word IN ('complete', 'completed', 'end'))
    ) AS pairs_events
FROM glimpse
