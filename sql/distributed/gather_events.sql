-- The events of one partition. Each share counted its own from 1.
WITH gathered AS (
    SELECT event.* REPLACE ([{{events_before}}][file_index::BIGINT + 1] + event.event_id AS event_id)
    FROM {{split}}
    WHERE part = {{part}}
)
SELECT * REPLACE (({{sort_key}})::BIGINT AS sort_key) FROM gathered ORDER BY event_id
