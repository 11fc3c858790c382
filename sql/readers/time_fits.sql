-- How well each of the readings in $names fits the `text` of source_rows, in each file.
-- `readings` lists the times that they give. Those that agree on every value have one fingerprint.
WITH
-- The date is within the first $width characters, so one value speaks for all that share them.
dates AS (
    SELECT file, min({{text}}) AS written
    FROM source_rows
    WHERE {{is_wanted}} AND {{text}} NOTNULL
    GROUP BY file, left({{text}}, $width)
),
samples AS (
    SELECT file, unnest(min_by(written, hash(written), 10000)) AS written FROM dates GROUP BY file
),
results AS (
    SELECT file, written, list_min(times) AS earliest, unnest($names) AS reading, unnest(times) AS result
    FROM (SELECT file, written, [{{readings}}] AS times FROM samples)
)
SELECT
    file,
    reading,
    count(result) / count(*) AS share,
    sum(hash(written, result)) AS fingerprint,
    coalesce(min(written) FILTER (result <> earliest), min(written)) AS example,
    min(written) FILTER (result IS NULL AND earliest IS NOT NULL) AS misfit
FROM results
GROUP BY file, reading
ORDER BY file, share DESC, reading
