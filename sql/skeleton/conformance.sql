FROM conformance ORDER BY case_id
