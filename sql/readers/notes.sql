-- Adds the $notes of a reading to `load_notes`, and sums the counts of those that say the same.
-- Those on the whole log are worked out afresh.
CREATE TEMP TABLE merged_notes AS
WITH
kinds AS (
    SELECT count(*) FILTER (infixdb_kind = 'finished') AS finished, count(*) FILTER (infixdb_kind = 'equal') AS equal
    FROM infixdb_repeats
),
left_out AS (
    SELECT sum(last_event_id - first_event_id + 1) - (SELECT count(*) FROM events) AS left_out FROM infixdb_sources
),
of_log (topic, note, row_count) AS (
    SELECT 'dates_only', 'The times are dates, without a time of day.', CASE WHEN NOT $has_only_dates THEN 0 END
    UNION ALL
    SELECT 'order_by', $order_note, CASE WHEN $order_note IS NULL THEN 0 END
    UNION ALL
    SELECT 'bad_rows', 'Set bad rows aside in rejected_rows.', count(*) FROM rejected_rows
    UNION ALL
    SELECT
        'overlap_rows',
        CASE WHEN $has_key THEN 'Left out the rows whose key a later source has too.'
            ELSE 'Left out the rows that another source has too.'
        END,
        greatest(left_out - finished, 0)
    FROM left_out, kinds
    UNION ALL
    SELECT 'finished_rows', 'Left out the rows without an end that another source has with one.', finished FROM kinds
    UNION ALL
    SELECT 'equal_rows', 'Rows that are equal within one source are events of their own.', equal FROM kinds
),
notes AS (
    FROM load_notes WHERE topic NOT IN (SELECT topic FROM of_log)
    UNION ALL
    SELECT unnest($notes::STRUCT(topic VARCHAR, note VARCHAR, row_count BIGINT)[], recursive := true)
    UNION ALL
    FROM of_log WHERE row_count IS DISTINCT FROM 0
)
SELECT topic, note, sum(row_count)::BIGINT AS row_count
FROM (SELECT row_number() OVER () AS place, * FROM notes)
GROUP BY topic, note
ORDER BY min(place);

TRUNCATE load_notes;
INSERT INTO load_notes FROM merged_notes;
