FROM patterns WHERE pattern_id = try_cast($id AS INTEGER)
