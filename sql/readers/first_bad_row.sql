SELECT source, line, reason, left(content, 300) AS content FROM rejected_rows ORDER BY rowid LIMIT 1
