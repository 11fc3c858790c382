-- The shapes of a column of times, the commonest first. Only a column of junk has more.
SELECT time_shape({{text}}) AS shape, count(*) AS row_count, min({{text}}) AS example
FROM source_rows
WHERE {{text}} IS NOT NULL
GROUP BY shape
ORDER BY row_count DESC, shape
LIMIT 10000
