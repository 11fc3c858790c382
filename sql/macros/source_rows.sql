-- The rows of a user's table or view, checked. `case_key` is the id as text, `started` and `ended`
-- are numbers in the order of the times, and `start_time` and `end_time` are microseconds.
--
-- Reads `source_table`, and `back_to_back` in the one row of `arguments`.
WITH
source_columns AS (
    SELECT
        list(lower(column_name)) AS names,
        array_to_string(list(column_name)[:20], ', ') AS listed,
        len(list_intersect(names, ['start_time', 'end_time'])) < 2 AS has_one_time,
        CASE
            WHEN list_contains(names, 'start_time') THEN 'start_time'
            WHEN list_contains(names, 'end_time') THEN 'end_time'
            WHEN list_contains(names, 'timestamp') THEN 'timestamp'
        END AS one_time,
        list(column_name) FILTER (regexp_matches(column_type, '^(TIMESTAMP|DATE)')) AS times
    FROM (DESCRIBE FROM source_table)
),
-- A misnamed start or end would silently make instants of all instances.
source_layout AS (
    SELECT
        *,
        list_filter(['case_id', 'activity'], lambda name: NOT list_contains(names, name))[1] AS missing,
        list_filter(
            times,
            lambda name: lower(name) <> one_time
                AND (one_time <> 'timestamp' OR regexp_matches(name, '(?i)start|begin|end|finish|complet'))
        )[1] AS other_time
    FROM source_columns
),
checked_layout AS MATERIALIZED (
    SELECT has_one_time
    FROM arguments, source_layout
    WHERE CASE
        WHEN back_to_back::VARCHAR COLLATE C NOT IN ('sequential', 'concurrent')
            THEN error('OptionError: back_to_back must be sequential or concurrent.')
        WHEN missing IS NOT NULL OR one_time IS NULL THEN error(concat(
            'OptionError: The source has no column ', coalesce(missing, 'start_time, end_time or timestamp'),
            '. It has ', listed, '. Give the right one that name in a view.'
        ))
        WHEN has_one_time AND other_time IS NOT NULL THEN error(concat(
            'OptionError: The source has the times ', one_time, ' and ', other_time,
            '. In a view, call them start_time and end_time, or leave one out.'
        ))
        ELSE true
    END
),
-- Of two columns with one name the first is read, so each of these stands in for a missing one.
completed_rows AS (
    SELECT *, end_time AS start_time
    FROM (
        SELECT *, "timestamp" AS end_time
        FROM (SELECT *, NULL AS case_id, NULL AS activity, NULL AS lifecycle, NULL AS "timestamp" FROM source_table)
    )
),
checked_rows AS MATERIALIZED (
    SELECT case_text, activity, began, ended
    FROM (
        SELECT
            case_id::VARCHAR COLLATE C AS case_text,
            nfc_normalize(activity::VARCHAR) COLLATE C AS activity,
            lower(lifecycle::VARCHAR) = 'start' AS is_start,
            coalesce(start_time, end_time) AS began,
            coalesce(end_time, start_time) AS ended,
            -- The caller's time zone would decide what the time without one means.
            contains(typeof(start_time), 'ZONE') <> contains(typeof(end_time), 'ZONE')
                AND CASE WHEN contains(typeof(end_time), 'ZONE') THEN start_time ELSE end_time END
                    IS NOT NULL AS mixes_zones
        FROM completed_rows
    )
    WHERE CASE
        WHEN (SELECT has_one_time FROM checked_layout) AND is_start THEN error(
            'OptionError: The column lifecycle has starts, which only a load pairs. Load the events, or filter the starts out.'
        )
        WHEN case_text IS NULL OR activity IS NULL OR began IS NULL THEN error(concat(
            'OptionError: A row has no ',
            CASE WHEN case_text IS NULL THEN 'case_id' WHEN activity IS NULL THEN 'activity' ELSE 'time' END,
            '. Filter such rows out.'
        ))
        WHEN typeof(began) = 'VARCHAR' THEN error(
            'OptionError: The times are text. Cast start_time and end_time, or timestamp, to a time type.'
        )
        WHEN mixes_zones THEN error(
            'OptionError: Only one of start_time and end_time has a time zone. Cast them alike.'
        )
        WHEN ended < began THEN error(concat(
            'OptionError: An instance of ', activity, ' ends before it starts, in case ', case_text
        ))
        ELSE true
    END
),
-- Times may be of any type that sorts. Microseconds need no sort, and without a zone are in UTC.
clocked_rows AS NOT MATERIALIZED (
    SELECT
        *,
        CASE
            WHEN regexp_matches(typeof(began), '^TIMESTAMP.*(ZONE|TZ)') THEN epoch_us(try_cast(began AS TIMESTAMPTZ))
            WHEN regexp_matches(typeof(began), '^(TIMESTAMP|DATE)') THEN epoch_us(try_cast(began AS TIMESTAMP))
        END AS start_time,
        CASE
            WHEN regexp_matches(typeof(ended), '^TIMESTAMP.*(ZONE|TZ)') THEN epoch_us(try_cast(ended AS TIMESTAMPTZ))
            WHEN regexp_matches(typeof(ended), '^(TIMESTAMP|DATE)') THEN epoch_us(try_cast(ended AS TIMESTAMP))
        END AS end_time
    FROM checked_rows
),
other_times AS NOT MATERIALIZED (
    SELECT unnest([began, ended]) AS "time"
    FROM checked_rows
    WHERE typeof(began) NOT IN ('DATE', 'TIMESTAMP', 'TIMESTAMP_S', 'TIMESTAMP_MS', 'TIMESTAMP WITH TIME ZONE')
),
moments AS MATERIALIZED (
    SELECT "time", row_number() OVER (ORDER BY "time" ASC) AS moment FROM (SELECT DISTINCT "time" FROM other_times)
)
SELECT
    case_text AS case_key, activity, start_time, end_time,
    -- Infinity has no microseconds.
    coalesce(starts.moment, start_time, CASE began::VARCHAR WHEN 'infinity' THEN 1 ELSE -1 END * 9223372036854775807) AS started,
    coalesce(ends.moment, end_time, CASE clocked_rows.ended::VARCHAR WHEN 'infinity' THEN 1 ELSE -1 END * 9223372036854775807) AS ended
FROM clocked_rows
LEFT JOIN moments AS starts ON starts."time" = began
LEFT JOIN moments AS ends ON ends."time" = clocked_rows.ended
