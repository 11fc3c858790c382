FROM variants WHERE variant_id = try_cast($id AS INTEGER)
