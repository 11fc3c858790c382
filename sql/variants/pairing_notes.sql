-- What the `pairing_counts` add up to, in words.
INSERT INTO load_notes
SELECT
    topic,
    CASE topic
        WHEN 'no_instance' THEN 'Events such as schedule or suspend made no activity instance.'
        WHEN 'unfinished' THEN 'Starts that were never closed are instants, marked is_unfinished.'
        WHEN 'suspended' THEN 'The time from a suspend to its resume is not among active_seconds.'
        WHEN 'pairing_choice' THEN 'Completions with several open starts closed the oldest.'
        ELSE 'Events with an unknown lifecycle value are instants: '
            || list_aggr(list_sort(list_distinct(flatten(list(string_split(lifecycle, ', ')))))[:5], 'string_agg', ', ') || '.'
    END,
    sum(row_count)
FROM pairing_counts
WHERE topic NOT IN (SELECT topic FROM load_notes)
GROUP BY topic
HAVING sum(row_count) > 0
ORDER BY topic
