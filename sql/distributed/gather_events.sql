-- The events of one partition, from the files that the shares were split into.
-- Each share counted its own from 1.
WITH gathered AS (
    SELECT event.* REPLACE ([{{events_before}}][file_index::BIGINT + 1] + event.event_id AS event_id)
    FROM {{split}}
    WHERE part = getvariable('part')
)
SELECT * REPLACE (({{sort_key}})::BIGINT AS sort_key) FROM gathered
