CREATE TEMP TABLE source_cases AS
SELECT source_trace_ids.case_id, {{attributes}}
FROM source_traces
JOIN source_trace_ids ON source_trace_ids.trace = source_traces.number
ORDER BY source_traces.number
