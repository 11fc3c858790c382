-- What variants/cases.sql reads, for one partition.
CREATE TEMP VIEW source_cases AS FROM {{source_cases}};
CREATE TEMP VIEW summed_cases AS FROM {{summed_cases}};
CREATE TEMP VIEW distinct_orders AS SELECT fingerprint, order_id FROM {{order_ids}};
CREATE TEMP VIEW orders AS SELECT * EXCLUDE (fingerprint) FROM {{order_ids}};
