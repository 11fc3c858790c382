SELECT note, row_count FROM load_notes
