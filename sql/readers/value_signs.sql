-- For each of the `columns` of a `stage`, what its values in the first $rows show of its type. The
-- signs of a number are given for each decimal mark, as ". grouped". $none lists the words for no value.
WITH
cells AS (
    SELECT DISTINCT name, value
    FROM (SELECT {{columns}} FROM {{stage}} WHERE number <= $rows)
    UNPIVOT (value FOR name IN ({{columns}}))
),
-- Short numbers differ only in their zeros, so few need a close look.
shapes AS (
    SELECT DISTINCT
        name,
        CASE WHEN length(value) <= 15 AND NOT regexp_matches(value, '.[-+]') THEN translate(value, '12345678', '99999999') ELSE value END AS value
    FROM cells
),
marks (point, pattern) AS (
    VALUES
        ('.', '-?(0|[1-9]\d*|[1-9]\d?\d?([, \x{a0}\x{202f}''’]\d{3})+)(\.\d+)?(e[+-]\d\d)?'),
        (',', '-?(0|[1-9]\d*|[1-9]\d?\d?([. \x{a0}\x{202f}''’]\d{3})+)(,\d+)?')
),
readings AS (
    SELECT
        name, value, point,
        replace(regexp_replace(value, '[^-+e0-9' || point || ']', '', 'g'), ',', '.') AS plain,
        length(split_part(plain, '.', 2)) AS decimals,
        decimals > 0 OR contains(plain, 'e') AS is_decimal,
        -- An address such as 192.168.100.200 is no amount.
        regexp_full_match(value, pattern) AND NOT regexp_full_match(value, '(\d+\.){3}\d+') AND CASE
            WHEN NOT is_decimal THEN try_cast(plain AS BIGINT)::VARCHAR = plain
            ELSE length(plain) <= 16 AND NOT contains(plain, 'e') OR try_cast(plain AS DOUBLE)::VARCHAR = plain
        END IS TRUE AS fits
    FROM shapes, marks
    WHERE NOT list_contains($none, value)
),
signs AS (
    SELECT
        name,
        unnest(CASE WHEN NOT fits THEN [point || ' misfit'] ELSE [
            'number',
            CASE WHEN regexp_matches(value, '[.,]') THEN point || ' marked' END,
            CASE WHEN length(plain) < length(value) THEN point || ' grouped' END,
            CASE WHEN regexp_matches(value, '^-?\d{4}') THEN point || ' ungrouped' END,
            CASE WHEN is_decimal THEN point || ' decimals ' || decimals END,
            CASE WHEN decimals > 1 AND plain LIKE '%0' THEN point || ' padded' END,
            CASE WHEN NOT is_decimal AND length(plain) > 15 THEN point || ' long' END
        ] END) AS sign
    FROM readings
    UNION ALL
    SELECT
        name,
        CASE
            WHEN list_contains($none, value) THEN 'none'
            WHEN lower(value) IN ('true', 'false') THEN 'boolean'
            WHEN regexp_full_match(value, '\d{4}-\d\d-\d\d') AND try_cast(value AS DATE) IS NOT NULL THEN 'date'
            WHEN regexp_full_match(value, '\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?(Z|[+-]\d\d(:?\d\d)?)?')
                AND try_cast(value AS TIMESTAMP) IS NOT NULL THEN 'time'
            ELSE 'text'
        END
    FROM shapes ANTI JOIN (FROM readings WHERE fits) USING (name, value)
)
SELECT name, list(DISTINCT sign) FROM signs WHERE sign NOTNULL GROUP BY name
