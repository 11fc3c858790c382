SELECT note, row_count FROM load_notes WHERE NOT list_contains($hidden::VARCHAR[], topic) LIMIT 100
