DROP TABLE {{table}};
CREATE VIEW {{table}} AS SELECT {{columns}} FROM {{scan}};
COMMENT ON VIEW {{table}} IS {{comment}};
