CREATE VIEW {{name}} AS FROM {{source}};
COMMENT ON VIEW {{name}} IS {{mark}};
