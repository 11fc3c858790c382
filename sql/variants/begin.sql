-- Cases are ordered in batches, so that time and memory per event do not grow with the log.
--
-- Reads `events`, and the `source_cases` that are to be ordered.

CREATE TEMP TABLE numbered_cases AS
SELECT case_id, row_number() OVER () AS case_key FROM source_cases;

-- Small integers sort and move faster than names, and these are in the same order.
CREATE OR REPLACE TEMP TYPE activity_code AS ENUM (SELECT DISTINCT activity FROM events ORDER BY activity);

-- How the events of a case become its instances, as places in the lists of signatures.sql.
CREATE TEMP TABLE signatures (
    signature UHUGEINT,
    fingerprint UHUGEINT,  -- That of its order.
    first_slot INTEGER,
    event_places INTEGER[],  -- For each instance, its last event,
    start_places INTEGER[],  -- its first one, or 0 if that is the same,
    ready_places INTEGER[],  -- and the moment at which the gap before it began, or 0.
    began_place INTEGER,  -- The first and the last moment of its instances.
    ended_place INTEGER
);
CREATE TEMP TABLE case_summaries (
    case_id VARCHAR, fingerprint UHUGEINT, start_time TIMESTAMPTZ, end_time TIMESTAMPTZ, instance_count INTEGER
);
CREATE TEMP TABLE order_members (
    fingerprint UHUGEINT, "position" INTEGER, activity VARCHAR, start_rank INTEGER, end_rank INTEGER
);

SELECT
    (SELECT count(*) FROM numbered_cases) AS cases,
    count(*) AS events,
    -- Moments of other centuries need 128 bits, which are slow.
    year(least(min("timestamp"), min(start_timestamp))) < 1700
        OR year(greatest(max("timestamp"), max(start_timestamp))) > 2200 AS is_far_off,
    count(is_date_only) > 0 AS has_bare_dates,
    count(lifecycle_instance) > 0 AS has_threads
FROM events
