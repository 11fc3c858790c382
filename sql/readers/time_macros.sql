-- What times that are text are read with.

-- The text with every digit as 9, or '0' for a time of nothing but zeros, as in 0000-00-00.
-- The commonest shapes are told by a match, which is faster. A look for an offset spares the first.
CREATE OR REPLACE TEMP MACRO time_shape(text) AS
CASE
    WHEN starts_with(text, '0') AND regexp_full_match(text, '[-0/.: TZ]+') THEN '0'
    WHEN text[-6] <> '+' AND text[-6] <> '-'
        AND regexp_full_match(text, '\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d{1,6})?')
        THEN '9999-99-99T99:99:99.999999'
    WHEN regexp_full_match(
        text, '\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d{1,6})?(Z|[+-]\d\d(:\d\d)?)'
    ) THEN '9999-99-99T99:99:99.999999+99:99'
    ELSE translate(left(text, 80), '012345678', '999999999')
END;

-- A date that was stored as a number loses its leading zero, and may gain decimals.
CREATE OR REPLACE TEMP MACRO date_digits(text) AS
CASE WHEN length(split_part(trim(text), '.', 1)) IN (7, 9, 11, 13) THEN '0' ELSE '' END
|| regexp_replace(trim(text), '\.0+$', '');

-- The digits of a whole number, or '' for any other text.
CREATE OR REPLACE TEMP MACRO whole_digits(text) AS regexp_extract(text, '^\s*(\d+)(\.0+)?\s*$', 1);

-- A time of day such as 000500 with the leading zeros that it lost as a number.
CREATE OR REPLACE TEMP MACRO clock_digits(text, width) AS
CASE
    WHEN length(whole_digits(text)) BETWEEN 1 AND width THEN lpad(whole_digits(text), width, '0')
    ELSE text
END;

-- A spreadsheet's count of days as a date, and its fraction of a day as a time. Other text stays.
CREATE OR REPLACE TEMP MACRO serial_date(text) AS
coalesce(try(DATE '1899-12-30' + whole_digits(text)::INTEGER)::VARCHAR, text);

CREATE OR REPLACE TEMP MACRO serial_clock(text) AS
CASE
    WHEN try_cast(text AS DOUBLE) >= 0 AND try_cast(text AS DOUBLE) < 1
        THEN to_milliseconds(round(text::DOUBLE * 86400000))::VARCHAR
    ELSE text
END;

CREATE OR REPLACE TEMP MACRO at_offset(wall_clock, parts) AS
make_timestamptz(
    epoch_us(wall_clock)
    - (parts.sign || '60000000')::BIGINT
    * (('0' || parts.hours)::BIGINT * 60 + ('0' || parts.minutes)::BIGINT)
);
