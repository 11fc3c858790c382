-- Makes `events` of those of the partition $part, from the files that the shares were `split` into.
-- Each share counted its own from 1.
CREATE OR REPLACE TABLE events AS
WITH gathered AS (
    SELECT event.* REPLACE (($events_before::BIGINT[])[file_index::BIGINT + 1] + event.event_id AS event_id)
    FROM {{split}}
    WHERE part = $part
)
SELECT * REPLACE (CASE WHEN sort_key NOTNULL THEN event_id END AS sort_key) FROM gathered ORDER BY event_id
