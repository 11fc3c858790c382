source_rows LEFT JOIN source_trace_ids USING (trace)
