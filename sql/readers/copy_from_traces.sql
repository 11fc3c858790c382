UPDATE source_rows SET {{to}} = source_traces.{{column}}
FROM source_traces
WHERE source_traces.number = source_rows.trace
