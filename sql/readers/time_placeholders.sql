-- The days that stand for no time, by their number from 1970, and how many values lie on each.
-- Reads source_rows, of which `end` and `start` give the times, in any zone.
WITH
days AS (
    SELECT
        floor(seconds / 86400)::INTEGER AS number,
        count(*) AS value_count,
        min(seconds) < max(seconds) AS varies
    FROM (SELECT unnest([epoch({{end}}), epoch({{start}})]) AS seconds FROM source_rows)
    WHERE seconds IS NOT NULL
    GROUP BY number
),
-- Where calendars and number types begin or end, and what people type for "never". A margin of
-- two days takes in 31 December, 1899-12-30, and any of them as seen from another zone.
marked AS (
    SELECT
        *,
        DATE '1970-01-01' + number AS "date",
        year("date") NOT BETWEEN 1001 AND 2998
        OR dayofyear("date" + 2) <= 4 AND year("date" + 2) IN (
            1601, 1753, 1800, 1900, 1901, 1904, 1960, 1970, 1980, 2000, 2050, 2051, 2099, 2100,
            2101, 2200, 2999
        )
        OR list_bool_or(list_transform(
            [
                '1677-09-21', '1858-11-17', '1901-12-13', '2038-01-19', '2079-06-06', '2106-02-07',
                '2262-04-11', '2286-11-20'
            ],
            lambda bound: abs(bound::DATE - "date") <= 1
        )) AS is_customary
    FROM days
),
-- A log may lie wholly on such a day, as one does that counts seconds from zero.
real_days AS (
    SELECT number
    FROM marked
    WHERE year("date") < 9999
    QUALIFY NOT is_customary
        OR row_number() OVER (ORDER BY is_customary, varies DESC, value_count DESC, abs(number)) = 1
)
SELECT number, value_count, "date"::VARCHAR
FROM marked
WHERE is_customary
    AND NOT EXISTS (FROM real_days WHERE abs(real_days.number - marked.number) < 20 * 365)
ORDER BY number
