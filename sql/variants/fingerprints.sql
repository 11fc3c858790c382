-- For each case in `ranked_instances` (case_key, position, activity, start_rank, end_rank), 128 bits
-- that the cases with its order share.
WITH digests AS (
    SELECT activity, md5_number_lower(activity::VARCHAR) AS low, md5_number_upper(activity::VARCHAR) AS high
    FROM (SELECT DISTINCT activity FROM ranked_instances)
)
SELECT
    case_key,
    -- hash() only XORs its last argument in, so the outer hash is needed.
    (bit_xor(hash(hash(high, "position", start_rank, end_rank)))::UHUGEINT << 64)
        | bit_xor(hash(hash(low, "position", start_rank, end_rank)))::UHUGEINT AS fingerprint
FROM ranked_instances JOIN digests USING (activity)
GROUP BY case_key
