FROM patterns WHERE pattern_id = $id
