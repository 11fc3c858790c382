ALTER TABLE {{table}} ADD COLUMN {{column}} {{type}};
COMMENT ON COLUMN {{table}}.{{column}} IS {{comment}};
