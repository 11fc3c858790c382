-- For each of the `columns` of a `stage`, what its values in the first $rows show of its type. The
-- signs of a number are given for each decimal mark, as ". grouped". $none lists the words for no value.
-- If most of a column's distinct values are numbers, `stray` is one that is text.
WITH
cells AS (
    SELECT DISTINCT name, value
    FROM (SELECT {{columns}} FROM {{stage}} WHERE number <= $rows)
    UNPIVOT (value FOR name IN ({{columns}}))
),
-- Short numbers differ only in their zeros, so few need a close look.
shapes AS (
    SELECT
        name,
        CASE WHEN length(value) <= 15 AND NOT regexp_matches(value, '.[-+]') THEN translate(value, '12345678', '99999999') ELSE value END AS shape,
        min(value) AS example,
        count(*) AS value_count,
        list_contains($none, shape) OR is_null_word(shape) AS is_none
    FROM cells
    GROUP BY name, shape
),
marks (point, pattern) AS (
    VALUES
        ('.', '-?((0|[1-9]\d*|[1-9]\d?\d?([, \x{a0}\x{202f}''’]\d{3})+)(\.\d+)?|\d(\.\d+)?[eE][+-]\d\d)'),
        (',', '-?((0|[1-9]\d*|[1-9]\d?\d?([. \x{a0}\x{202f}''’]\d{3})+)(,\d+)?|\d(,\d+)?[eE][+-]\d\d)')
),
readings AS (
    SELECT
        name, shape, amount, point,
        replace(regexp_replace(lower(amount), '[^-+e0-9' || point || ']', '', 'g'), ',', '.') AS plain,
        contains(plain, 'e') AS has_exponent,
        CASE WHEN has_exponent THEN 0 ELSE length(split_part(plain, '.', 2)) END AS decimals,
        decimals > 0 OR has_exponent AS is_decimal,
        -- An address such as 192.168.100.200 is no amount.
        regexp_full_match(amount, pattern) AND NOT regexp_full_match(amount, '(\d+\.){3}\d+') AND CASE
            WHEN NOT is_decimal THEN try_cast(plain AS BIGINT)::VARCHAR = plain
            ELSE length(split_part(plain, 'e', 1)) <= 16 OR try_cast(plain AS DOUBLE)::VARCHAR = plain
        END IS TRUE AS fits
    -- A pattern that is no constant is slow, so words are spared it.
    FROM (SELECT name, shape, bare_amount(shape) AS amount FROM shapes WHERE NOT is_none AND NOT regexp_matches(shape, '[^\PLeE]')), marks
),
others AS (
    SELECT
        name, example, value_count,
        CASE
            WHEN is_none THEN 'none'
            WHEN lower(shape) IN ('true', 'false') THEN 'boolean'
            WHEN regexp_full_match(shape, '\d{4}-\d\d-\d\d') AND try_cast(shape AS DATE) IS NOT NULL THEN 'date'
            WHEN regexp_full_match(shape, '\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?(Z|[+-]\d\d(:?\d\d)?)?')
                AND try_cast(shape AS TIMESTAMP) IS NOT NULL THEN 'time'
            ELSE 'text'
        END AS sign
    FROM shapes ANTI JOIN (FROM readings WHERE fits) USING (name, shape)
),
signs AS (
    SELECT
        name,
        unnest(CASE WHEN NOT fits THEN [point || ' misfit'] ELSE [
            'number',
            CASE WHEN amount <> shape THEN 'dressed' END,
            'currency ' || nullif(regexp_extract(shape, '\p{Sc}'), ''),
            CASE WHEN regexp_matches(amount, '[.,]') THEN point || ' marked' END,
            CASE WHEN length(plain) < length(amount) THEN point || ' grouped' END,
            CASE WHEN regexp_matches(amount, '^-?\d{4}') THEN point || ' ungrouped' END,
            CASE WHEN has_exponent THEN point || ' exponent' END,
            CASE WHEN decimals > 0 THEN point || ' decimals ' || decimals END,
            CASE WHEN decimals > 1 AND plain LIKE '%0' THEN point || ' padded' END,
            CASE WHEN NOT is_decimal AND length(plain) > 15 THEN point || ' long' END
        ] END) AS sign
    FROM readings
    UNION ALL
    SELECT name, sign FROM others
),
strays AS (
    SELECT name, min(example) FILTER (sign = 'text') AS stray
    FROM others JOIN (SELECT name, sum(value_count) AS all_values FROM shapes GROUP BY name) USING (name)
    GROUP BY name, all_values
    HAVING 2 * sum(value_count) < all_values
)
SELECT name, list(DISTINCT sign), any_value(stray) FROM signs LEFT JOIN strays USING (name) WHERE sign NOTNULL GROUP BY name
