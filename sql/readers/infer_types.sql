-- For each column with a value in the first $rows, the type that changes none of its values.
WITH cells AS (
    SELECT DISTINCT name, value
    FROM (SELECT {{columns}} FROM {{stage}} WHERE number <= $rows)
    UNPIVOT (value FOR name IN ({{columns}}))
),
kinds AS (
    SELECT
        name,
        value,
        CASE
            WHEN try_cast(value AS BIGINT)::VARCHAR = value THEN 'integer'
            WHEN regexp_full_match(value, '-?(0|[1-9]\d*)(\.\d+|(\.\d+)?e[+-]\d\d)')
                AND (length(value) <= 16 AND NOT contains(value, 'e')
                    OR try_cast(value AS DOUBLE)::VARCHAR = value)
                THEN 'decimal'
            WHEN lower(value) IN ('true', 'false') THEN 'boolean'
            WHEN regexp_full_match(value, '\d{4}-\d\d-\d\d') AND try_cast(value AS DATE) IS NOT NULL
                THEN 'date'
            WHEN regexp_full_match(
                value, '\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?(Z|[+-]\d\d(:?\d\d)?)?'
            ) AND try_cast(value AS TIMESTAMP) IS NOT NULL THEN 'time'
            ELSE 'text'
        END AS kind,
        CASE WHEN kind = 'decimal' THEN length(split_part(value, '.', 2)) END AS decimals
    FROM cells
)
SELECT
    name,
    CASE
        WHEN bool_and(kind = 'integer') THEN 'BIGINT'
        -- In much of Europe, 3.100 is three thousand one hundred.
        WHEN bool_and(kind = 'integer' AND length(value) <= 4
            OR regexp_full_match(value, '-?[1-9]\d?\d?\.\d{3}')) THEN 'VARCHAR'
        -- 12.50 beside 3.25 is an amount, but 4.10 beside 4.1 may be another version or id.
        WHEN bool_and(kind = 'decimal' OR kind = 'integer' AND length(value) <= 15)
            AND (min(decimals) = max(decimals) OR NOT bool_or(decimals > 1 AND value LIKE '%0'))
            THEN 'DOUBLE'
        WHEN bool_and(kind = 'boolean') THEN 'BOOLEAN'
        WHEN bool_and(kind = 'date') THEN 'DATE'
        WHEN bool_and(kind IN ('date', 'time')) THEN 'TIMESTAMPTZ'
        ELSE 'VARCHAR'
    END AS type
FROM kinds
GROUP BY name
