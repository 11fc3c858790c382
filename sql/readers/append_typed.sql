INSERT INTO {{stage}} (number, line, {{columns}})
SELECT row_number() OVER (), row_number() OVER (), * FROM source_batch
