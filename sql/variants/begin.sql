-- Cases are ordered in batches, so that time and memory per event do not grow with the log.

CREATE TEMP TABLE numbered_cases AS
SELECT case_id, row_number() OVER () AS case_key FROM source_cases;

-- Small integers sort and move faster than names, and these are in the same order.
CREATE TEMP TYPE activity_code AS ENUM (SELECT DISTINCT activity FROM events ORDER BY activity);

-- What the batches add up to. Cases with the same order share a fingerprint of 128 bits.
CREATE TEMP TABLE case_summaries (
    case_key BIGINT,
    fingerprint UHUGEINT,
    start_time TIMESTAMPTZ,
    end_time TIMESTAMPTZ,
    instance_count INTEGER
);
CREATE TEMP TABLE order_members (
    fingerprint UHUGEINT, "position" INTEGER, activity activity_code, start_rank INTEGER, end_rank INTEGER
);
CREATE TEMP TABLE pairing_counts (topic VARCHAR, lifecycle VARCHAR, row_count BIGINT);

SELECT
    (SELECT count(*) FROM numbered_cases) AS cases,
    count(*) AS events,
    -- Nanoseconds of other centuries need 128 bits, which are slow.
    year(least(min("timestamp"), min(start_timestamp))) < 1700
        OR year(greatest(max("timestamp"), max(start_timestamp))) > 2200 AS is_far_off
FROM events
