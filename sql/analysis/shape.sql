SELECT (SELECT count(*) FROM patterns) AS patterns, (SELECT count(*) FROM variants) AS variants
