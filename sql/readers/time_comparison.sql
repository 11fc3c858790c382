-- Examples of where two readings of a column part.
SELECT
    min(text) FILTER (first <> second) AS read_differently,
    min(text) FILTER (first IS NOT NULL AND second IS NULL) AS only_first,
    min(text) FILTER (first IS NULL AND second IS NOT NULL) AS only_second
FROM (SELECT {{text}} AS text, {{first}} AS first, {{second}} AS second FROM source_rows)
