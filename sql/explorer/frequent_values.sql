-- The $limit most frequent values of a `column` of a `table`, as text, in their own order.
SELECT value
FROM (
    SELECT value FROM (SELECT {{column}}::VARCHAR AS value FROM {{table}}) WHERE value <> ''
    GROUP BY value ORDER BY count(*) DESC, value LIMIT $limit
)
ORDER BY value
