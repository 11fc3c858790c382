-- The temporary tables as they would be had one machine ordered all cases.

CREATE TEMP TABLE order_totals AS
SELECT fingerprint::UHUGEINT AS fingerprint, sum(case_count)::BIGINT AS case_count
FROM {{order_totals}}
GROUP BY ALL;

CREATE TEMP TABLE order_members AS
SELECT DISTINCT * REPLACE (fingerprint::UHUGEINT AS fingerprint) FROM {{order_members}};

CREATE TEMP TABLE pairing_counts AS FROM {{pairing_counts}};
