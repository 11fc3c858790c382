-- What the first values of a `column` show, in the `rows` that have one. readers/profiles.py explains each result.
WITH
first_values AS (
    SELECT
        [{{case}}] AS case_key,
        [{{activity}}] AS activity,
        lower(trim({{column}}::VARCHAR)) AS word,
        regexp_matches(word, '\d[-/. ]\w+[-/. ]\d\d|\d:\d\d|^1\d{9}(\d{3})*$') AS is_time
    FROM ({{rows}} LIMIT 20000)
),
timed_cases AS (
    SELECT count(*) AS events, min(word) <> max(word) AS varies
    FROM first_values
    WHERE is_time
    GROUP BY case_key
),
started_work AS (
    SELECT bool_or(effect = 'complete') AS is_paired, bool_or(is_state) AS by_state
    FROM first_values JOIN ({{include variants/transitions}}) USING (word)
    GROUP BY case_key, activity
    HAVING bool_or(effect = 'start')
)
SELECT
    count(*) > count(DISTINCT word) AS has_repeats,
    bool_and(regexp_matches(word, '\d') AND NOT regexp_full_match(word, '-?\d+[.,]\d*[1-9]\d*'))
        IS TRUE AS holds_codes,
    bool_or(regexp_matches(word, '\pL') AND word NOT IN ('true', 'false', 'yes', 'no', 'na', 'null'))
        IS TRUE AS holds_labels,
    count(*) < 2 * count(*) FILTER (is_time) AS holds_times,
    count(*) < 2 * count(*) FILTER (
        regexp_full_match(word, '\d\d?[:.]\d\d[\d:.,]*\s?([ap]m)?(z|[+-][\d:]+)?|\d{4,6}')
    ) AS holds_clocks,
    count(*) FILTER (word LIKE '%:%' AND word NOT LIKE '%00:00:00%') > 0 AS shows_hours,
    EXISTS (FROM timed_cases WHERE varies) AS times_events,
    (SELECT count(*) FROM timed_cases WHERE events > 1) AS timed_cases,
    -- A state such as "in progress" may be that of a whole case, and then pairs only by chance.
    (
        SELECT bool_or(is_paired AND NOT by_state) OR avg(is_paired::INTEGER) >= 0.5 FROM started_work
    ) IS TRUE AS pairs_events
FROM first_values
