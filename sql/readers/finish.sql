SET SESSION TimeZone = 'UTC';

INSERT INTO load_notes
SELECT unnest($topics), unnest($notes), unnest($row_counts::BIGINT[]);

DROP TABLE IF EXISTS temp.source_traces;
DROP TABLE IF EXISTS temp.source_trace_ids;
