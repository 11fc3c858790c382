-- Fills `events` with the chosen ones of the parent, under their new names.
--
-- Reads the parent's events, and a table of the chosen cases or events.
INSERT INTO events BY NAME
WITH
names AS (SELECT unnest($old_names::VARCHAR[]) AS old_name, unnest($new_names::VARCHAR[]) AS new_name),
started AS (
    SELECT DISTINCT event.activity AS old_name
    FROM {{events}} AS event
    JOIN ({{include variants/transitions}}) AS transition ON transition.word = lower(trim(event.lifecycle))
    WHERE transition.effect = 'start' AND $old_names::VARCHAR[] <> []
),
-- Each of the activities that become one gets a number, lest it close the starts of another.
renames AS (
    SELECT
        old_name,
        new_name,
        CASE WHEN count(*) OVER merged > 1 AND bool_or(old_name IN (FROM started)) OVER merged
            THEN row_number() OVER (merged ORDER BY old_name)
        END AS thread
    FROM names
    WINDOW merged AS (PARTITION BY new_name)
)
SELECT event.* REPLACE (
    coalesce(renames.new_name, event.activity) AS activity,
    coalesce(
        renames.thread || coalesce(':' || event.lifecycle_instance, ''), event.lifecycle_instance
    ) AS lifecycle_instance
)
FROM {{events}} AS event
SEMI JOIN {{chosen}} USING ({{key}})
LEFT JOIN renames ON renames.old_name = event.activity
ORDER BY event.event_id
