INSERT INTO {{stage}} BY NAME FROM source_batch
