CREATE TABLE infixdb_embedded AS FROM {{table}};
DROP VIEW {{table}};
ALTER TABLE infixdb_embedded RENAME TO {{table}};
