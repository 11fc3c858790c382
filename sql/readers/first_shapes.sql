-- The shapes of the first $values of a `text` in source_rows, as Shape has them, and whether they fit a `format`.
SELECT time_shape(written), 0, count(*), min(written), try_strptime(written, {{format}}) NOTNULL
FROM (SELECT {{text}} AS written FROM source_rows WHERE written NOTNULL LIMIT $values)
GROUP BY ALL
