FROM variants WHERE variant_id = $id
