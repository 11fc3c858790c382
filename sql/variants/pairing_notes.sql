-- Says in `load_notes` what the pairing of the stored events has decided.
DELETE FROM load_notes WHERE topic IN ('no_instance', 'unfinished', 'suspended', 'pairing_choice', 'unknown_lifecycle');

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
)
FROM notes WHERE row_count > 0 ORDER BY topic;
