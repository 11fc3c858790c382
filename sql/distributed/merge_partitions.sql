-- The small tables as they would be had one machine ordered all cases. Each partition counted its
-- slots and instances from 1. Parquet has no integer of 128 bits.
INSERT INTO infixdb_slots BY NAME
SELECT * EXCLUDE (earlier) REPLACE (slot_id + earlier AS slot_id, gap_before + earlier AS gap_before, gap_after + earlier AS gap_after)
FROM (SELECT *, ($slots_before::INTEGER[])[file_index::BIGINT + 1] AS earlier FROM {{infixdb_slots}});

INSERT INTO infixdb_pauses BY NAME
SELECT * REPLACE (instance_id + ($instances_before::BIGINT[])[file_index::BIGINT + 1] AS instance_id) FROM {{infixdb_pauses}};

CREATE TEMP VIEW source_cases AS FROM {{source_cases}};
CREATE TEMP VIEW case_summaries AS SELECT * REPLACE (fingerprint::UHUGEINT AS fingerprint) FROM {{case_summaries}};
CREATE TEMP TABLE order_members AS SELECT DISTINCT * REPLACE (fingerprint::UHUGEINT AS fingerprint) FROM {{order_members}};
