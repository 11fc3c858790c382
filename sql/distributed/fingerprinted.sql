-- Parquet has no integer of 128 bits.
SELECT * REPLACE (fingerprint::VARCHAR AS fingerprint) FROM {{table}}
