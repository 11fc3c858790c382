UPDATE source_rows SET trace = owners.trace
FROM unnest($traces::BIGINT[]) WITH ORDINALITY AS owners (trace, number)
WHERE owners.number = source_rows.number
