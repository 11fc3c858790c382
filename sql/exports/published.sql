-- The table in which a published copy, the current database, says what it holds and whose it is.
-- `contents` has a row per table and view.
CREATE OR REPLACE TABLE infixdb_published AS
SELECT *, now() AS published_at, {{owner}} AS owner
FROM (VALUES {{contents}}) AS contents (schema_name, table_name, row_count);

COMMENT ON TABLE infixdb_published IS {{comment}};
COMMENT ON COLUMN infixdb_published.schema_name IS 'The schema, which is the name of a log.';
COMMENT ON COLUMN infixdb_published.table_name IS 'The table or view.';
COMMENT ON COLUMN infixdb_published.row_count IS 'How many rows it had. NULL for a view.';
COMMENT ON COLUMN infixdb_published.published_at IS 'When the copy was made.';
COMMENT ON COLUMN infixdb_published.owner IS 'A digest by which the next export knows its own copy.';
