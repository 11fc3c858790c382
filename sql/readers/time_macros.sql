-- The text with every digit as 9. The commonest shapes are told by a match, which is faster.
CREATE TEMP MACRO time_shape(text) AS
CASE
    WHEN regexp_full_match(
        text, '\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d{1,6})?(Z|[+-]\d\d(:\d\d)?)'
    ) THEN '9999-99-99T99:99:99.999999+99:99'
    WHEN regexp_full_match(text, '\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d{1,6})?')
        THEN '9999-99-99T99:99:99.999999'
    ELSE translate(left(text, 80), '012345678', '999999999')
END;

CREATE TEMP MACRO date_at_time(date, time) AS replace(date, ' 00:00:00', '') || ' ' || time;

CREATE TEMP MACRO within_any_month(text) AS regexp_replace(text, '\b(29|30|31)\b', '28', 'g');

CREATE TEMP MACRO in_utc(wall_clock) AS make_timestamptz(epoch_us(wall_clock));

CREATE TEMP MACRO at_offset(wall_clock, parts) AS
make_timestamptz(
    epoch_us(wall_clock)
    - (parts.sign || '60000000')::BIGINT
    * (('0' || parts.hours)::BIGINT * 60 + ('0' || parts.minutes)::BIGINT)
);

-- A spreadsheet counts days from this one, and is exact to the millisecond.
CREATE TEMP MACRO excel_time(text) AS
try(TIMESTAMP '1899-12-30' + to_milliseconds(round(text::DOUBLE * 86400000)));

CREATE TEMP MACRO counted_nanos(text, unit) AS
try(split_part(text, '.', 1)::HUGEINT * unit
    + (CASE WHEN text LIKE '%-%' THEN -1 ELSE 1 END)
    * rpad(split_part(trim(text), '.', 2), 9, '0')::BIGINT * unit // 1000000000);

CREATE TEMP MACRO spare_nanos(nanos) AS nullif((nanos % 1000 + 1000) % 1000, 0);

CREATE TEMP MACRO moment_of_nanos(nanos) AS
try(make_timestamptz(((nanos - (nanos % 1000 + 1000) % 1000) // 1000)::BIGINT));

CREATE TEMP MACRO written_nanos(text) AS
nullif(rpad(regexp_extract(text, '[.,]\d{6}(\d{1,3})', 1), 3, '0')::SMALLINT, 0);

CREATE TEMP MACRO without_nanos(text) AS regexp_replace(text, '([.,]\d{6})\d+', '\1');
