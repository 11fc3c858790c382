DROP TABLE {{stage}};
CREATE TEMP VIEW {{stage}} AS {{query}};
