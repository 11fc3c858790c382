CREATE TEMP VIEW {{table}} AS FROM {{scan}}
