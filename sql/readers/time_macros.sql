-- What the reading of times is written in. The table macros read source_rows.

-- The text with every digit as 9, or '0' for a time of nothing but zeros, as in 0000-00-00.
-- The commonest shapes are told by a match, which is faster.
CREATE TEMP MACRO time_shape(text) AS
CASE
    WHEN starts_with(text, '0') AND regexp_full_match(text, '[-0/.: TZ]+') THEN '0'
    WHEN regexp_full_match(
        text, '\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d{1,6})?(Z|[+-]\d\d(:\d\d)?)'
    ) THEN '9999-99-99T99:99:99.999999+99:99'
    WHEN regexp_full_match(text, '\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d{1,6})?')
        THEN '9999-99-99T99:99:99.999999'
    ELSE translate(left(text, 80), '012345678', '999999999')
END;

-- A time of day and its offset. The groups are the time, the sign, the hours and the minutes.
CREATE TEMP MACRO offset_pattern() AS
'((?::\d\d|T\d{4,6})(?:[.,]\d+)?(?: ?[AaPp][Mm])?) ?'
|| '(?:Z|z|UTC|GMT|(?:UTC|GMT)?([+-])(\d\d?):?(\d\d)?)\s*$';

CREATE TEMP MACRO without_offset(text) AS regexp_replace(text, offset_pattern(), '\1');

CREATE TEMP MACRO offset_parts(text) AS
regexp_extract(text, offset_pattern(), ['clock', 'sign', 'hours', 'minutes']);

-- The shapes that a column has in each file, the commonest first. Only junk has more.
CREATE TEMP MACRO time_shapes(text) AS TABLE
SELECT
    *,
    trim(without_offset(shape)) AS plain,
    -- A spreadsheet's #N/A is a formula that failed, and no blank.
    lower(plain) IN ('', '-', 'na', 'n/a', 'nan', 'nat', 'null', 'none', '\n') AS is_blank,
    regexp_full_match(shape, '9999-99-99([T ]99:99(:99(\.9+)?)?(Z|[+-]99(:?99)?)?)?') AS is_iso,
    regexp_full_match(plain, '-?\d+(\.9+)?') AS is_number,
    regexp_matches(shape, offset_pattern()) AS has_offset,
    regexp_matches(shape, '[.,]9{7}') AS has_nanos
FROM (
    SELECT time_shape(text) AS shape, file, count(*) AS row_count, min(text) AS example
    FROM source_rows
    WHERE text IS NOT NULL
    GROUP BY shape, file
)
QUALIFY row_number() OVER (PARTITION BY file ORDER BY row_count DESC, shape) <= 10000
ORDER BY file, row_count DESC, shape;

-- How well each of some readings fits each file. `readings` lists the times that they give, and
-- those that agree on every value have one fingerprint.
CREATE TEMP MACRO time_fits(text, is_wanted, names, readings) AS TABLE
SELECT
    file,
    reading,
    count(result) / count(*) AS share,
    sum(hash(written, result)) AS fingerprint,
    coalesce(min(written) FILTER (result <> earliest), min(written)) AS example,
    min(written) FILTER (result IS NULL AND earliest IS NOT NULL) AS misfit
FROM (
    SELECT
        file,
        written,
        list_min(results) AS earliest,
        unnest(names) AS reading,
        unnest(results) AS result
    FROM (SELECT file, text AS written, readings AS results FROM source_rows WHERE is_wanted)
)
GROUP BY file, reading
ORDER BY file, share DESC, reading;

-- Whether the times may be decades apart. Most logs are spared the search for placeholders by this.
CREATE TEMP MACRO time_span(ended, started) AS TABLE
SELECT coalesce(list_max(years) - list_min(years) >= 19, false) OR 9999 IN years AS is_long
FROM (
    SELECT list_transform(
        [min(ended)::VARCHAR, max(ended)::VARCHAR, min(started)::VARCHAR, max(started)::VARCHAR],
        lambda bound: CASE WHEN bound NOTNULL THEN coalesce(try_cast(bound[:4] AS INTEGER), 9999) END
    ) AS years
    FROM source_rows
);

CREATE TEMP MACRO date_at_time(date, time) AS
replace(date, ' 00:00:00', '') || coalesce(' ' || nullif(time, ''), '');

CREATE TEMP MACRO within_any_month(text) AS regexp_replace(text, '\b(29|30|31)\b', '28', 'g');

-- A date that was stored as a number loses its leading zero, and may gain decimals.
CREATE TEMP MACRO date_digits(text) AS
CASE WHEN length(split_part(trim(text), '.', 1)) IN (7, 9, 11, 13) THEN '0' ELSE '' END
|| regexp_replace(trim(text), '\.0+$', '');

CREATE TEMP MACRO in_our_era(wall_clock) AS
CASE WHEN year(wall_clock) BETWEEN 1899 AND 2099 OR year(wall_clock) % 1000 = 999 THEN wall_clock END;

CREATE TEMP MACRO day_number(wall_clock) AS floor(epoch(wall_clock) / 86400)::INTEGER;

CREATE TEMP MACRO typed_time(typed) AS
CASE WHEN isfinite(typed) THEN make_timestamp(try(epoch_us(typed))) END;

CREATE TEMP MACRO in_utc(wall_clock) AS make_timestamptz(epoch_us(wall_clock));

CREATE TEMP MACRO at_offset(wall_clock, parts) AS
make_timestamptz(
    epoch_us(wall_clock)
    - (parts.sign || '60000000')::BIGINT
    * (('0' || parts.hours)::BIGINT * 60 + ('0' || parts.minutes)::BIGINT)
);

-- When summer time ends, the clocks show some times twice, and a cast takes the later one.
CREATE TEMP MACRO at_previous_offset(moment) AS
(moment::TIMESTAMP - INTERVAL 1 DAY)::TIMESTAMPTZ + INTERVAL 24 HOUR;

CREATE TEMP MACRO first_showing(moment) AS
CASE
    WHEN at_previous_offset(moment)::TIMESTAMP = moment::TIMESTAMP THEN at_previous_offset(moment)
    ELSE moment
END;

CREATE TEMP MACRO is_second_showing(moment) AS
moment::TIMESTAMP = (moment - INTERVAL 1 HOUR)::TIMESTAMP;

-- A spreadsheet counts days from this one, and is exact to the millisecond.
CREATE TEMP MACRO excel_time(text) AS
try(TIMESTAMP '1899-12-30' + to_milliseconds(round(text::DOUBLE * 86400000)));

CREATE TEMP MACRO counted_nanos(text, unit) AS
try(split_part(text, '.', 1)::HUGEINT * unit
    + (CASE WHEN text LIKE '%-%' THEN -1 ELSE 1 END)
    * rpad(split_part(trim(text), '.', 2), 9, '0')::BIGINT * unit // 1000000000);

CREATE TEMP MACRO spare_nanos(nanos) AS nullif((nanos % 1000 + 1000) % 1000, 0);

CREATE TEMP MACRO time_of_nanos(nanos) AS
try(make_timestamp(((nanos - (nanos % 1000 + 1000) % 1000) // 1000)::BIGINT));

-- Whole microseconds need no wide integers, which are slow.
CREATE TEMP MACRO is_finer(text, unit) AS unit = 1 OR contains(text, '.');

CREATE TEMP MACRO unix_time(text, unit) AS
CASE WHEN is_finer(text, unit) THEN time_of_nanos(counted_nanos(text, unit))
    ELSE try(make_timestamp(text::BIGINT * (unit // 1000)))
END;

CREATE TEMP MACRO unix_nanos(text, unit) AS
CASE WHEN is_finer(text, unit) THEN spare_nanos(counted_nanos(text, unit)) END;

CREATE TEMP MACRO written_nanos(text) AS
nullif(rpad(regexp_extract(text, '[.,]\d{6}(\d{1,3})', 1), 3, '0')::SMALLINT, 0);

CREATE TEMP MACRO without_nanos(text) AS regexp_replace(text, '([.,]\d{6})\d+', '\1');
