INSERT INTO load_notes VALUES ($topic, $note, $row_count)
