-- Events in the second run of the hour that the clocks repeat when summer time ends.
SELECT count(*) AS row_count
FROM events
WHERE "timestamp"::TIMESTAMP = ("timestamp" - INTERVAL 1 HOUR)::TIMESTAMP
    OR start_timestamp::TIMESTAMP = (start_timestamp - INTERVAL 1 HOUR)::TIMESTAMP
