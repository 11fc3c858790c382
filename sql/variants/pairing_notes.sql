-- Says in `load_notes` what the pairing of the stored events has decided, and which activities look alike.
DELETE FROM load_notes WHERE topic IN ('no_instance', 'unfinished', 'suspended', 'pairing_choice', 'unknown_lifecycle', 'alike_names');

INSERT INTO load_notes
WITH
slots AS (
    FROM (SELECT slot_id, count(*) AS instances, count(start_event_id) AS pairs FROM infixdb_instances GROUP BY slot_id)
    JOIN infixdb_slots USING (slot_id)
),
words AS (
    SELECT lifecycle, effect, events
    FROM (SELECT lifecycle, count(*) AS events FROM events GROUP BY lifecycle)
    LEFT JOIN ({{include variants/transitions}}) ON word = lower(trim(coalesce(lifecycle, '')))
),
-- They may or may not be one activity, so only the user can merge them.
alike_names AS (
    SELECT string_agg('''' || activity || '''', ' and ' ORDER BY activity) AS names, sum(instances) - max(instances) AS instances
    FROM (SELECT activity, sum(instances) AS instances FROM slots GROUP BY activity)
    GROUP BY trim(regexp_replace(lower(nfc_normalize(activity)), '[\s\pZ\p{Cf}]+', ' ', 'g'))
    HAVING count(*) > 1
),
notes (topic, note, row_count) AS (
    SELECT
        unnest(['no_instance', 'unfinished', 'pairing_choice']),
        unnest([
            'Events such as schedule or suspend made no activity instance.',
            'Starts that were never closed are instants, marked is_unfinished.',
            'Completions with several open starts closed the oldest.'
        ]),
        unnest([
            (SELECT sum(events) FROM words) - coalesce(sum(instances + pairs), 0),
            sum(instances) FILTER (is_unfinished),
            sum(instances) FILTER (had_choice)
        ])
    FROM slots
    UNION ALL
    SELECT 'suspended', 'The time from a suspend to its resume is not among active_seconds.', sum(events)
    FROM words WHERE effect = 'suspend'
    UNION ALL
    SELECT
        'unknown_lifecycle',
        'Events with an unknown lifecycle value are instants: ' || array_to_string(min(lifecycle, 5), ', ') || '.',
        sum(events)
    FROM words WHERE effect IS NULL
    UNION ALL
    SELECT
        'alike_names',
        'Activities that differ only in letter case or spaces stay apart: '
            || array_to_string(min(names, 5), '; ') || '. `filter --rename` merges them.',
        sum(instances)
    FROM alike_names
)
FROM notes WHERE row_count > 0 ORDER BY topic;
