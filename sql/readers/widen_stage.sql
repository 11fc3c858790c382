ALTER TABLE {{stage}} ADD COLUMN {{column}} {{type}}
