DROP TABLE {{table}};
CREATE VIEW {{table}} AS SELECT {{columns}} FROM {{scan}};
