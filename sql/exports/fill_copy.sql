USE {{copy}}.main;
CREATE OR REPLACE TABLE infixdb_published AS
SELECT *, now() AS published_at FROM ({{include exports/contents}});
COMMENT ON TABLE infixdb_published IS {{comment}};
COMMENT ON COLUMN infixdb_published.schema_name IS 'The schema, which is the name of a log.';
COMMENT ON COLUMN infixdb_published.table_name IS 'The table or view.';
COMMENT ON COLUMN infixdb_published.row_count IS 'How many rows it had. NULL for a view.';
COMMENT ON COLUMN infixdb_published.published_at IS 'When the copy was made.';
CHECKPOINT {{copy}};
