-- Makes `refilled_rows`, with the columns of create_stage.sql, of some `rows` and further `columns`.
-- Rows that come from one `number` are in the order of their `part`. Of two columns with one name the first is read, so
-- `rows` need have neither that nor `trace`.
CREATE TEMP TABLE refilled_rows AS
SELECT row_number() OVER (ORDER BY given.number, part) AS number, file, line, trace, fault, content, {{columns}}
FROM (SELECT *, NULL::BIGINT AS trace, 0 AS part FROM ({{rows}})) AS given
ORDER BY 1
