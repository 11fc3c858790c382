-- From the tables of ocel_tables.sql, a case for each object of one $type, and a row for each event and case
-- that it names. `ocel_pairs` has the keys and values of both. Counts the events of several cases, and of none.
CREATE OR REPLACE TEMP TABLE ocel_cases AS
SELECT row_number() OVER (ORDER BY rowid) - 1 AS "row", id FROM ocel_items WHERE NOT is_event AND type = $type;

CREATE OR REPLACE TEMP TABLE ocel_rows AS
WITH events AS (SELECT row_number() OVER (ORDER BY rowid) AS line, * FROM ocel_items WHERE is_event)
SELECT row_number() OVER (ORDER BY line, ocel_cases."row") - 1 AS "row", events.*, ocel_cases."row" AS case_row
FROM events
-- An event may name an object in several roles.
JOIN (SELECT DISTINCT * FROM ocel_links) USING (id)
JOIN ocel_cases ON ocel_cases.id = object_id;

CREATE OR REPLACE TEMP TABLE ocel_pairs AS
WITH
given AS (SELECT rowid AS place, * FROM ocel_values WHERE key NOTNULL AND value <> ''),
latest AS (
    FROM given SEMI JOIN ocel_cases USING (id)
    WHERE NOT is_event
    QUALIFY row_number() OVER (PARTITION BY id, key ORDER BY try_cast("time" AS TIMESTAMPTZ) DESC NULLS LAST, place DESC) = 1
)
SELECT false AS is_event, -1 AS place, "row", 'concept:name' AS key, id AS value, NULL AS declared FROM ocel_cases
UNION ALL
SELECT false, place, "row", key, value, declared FROM ocel_cases JOIN latest USING (id)
UNION ALL
SELECT true, unnest([-3, -2, -1]), "row", unnest(['ocel:activity', 'ocel:timestamp', 'ocel:eid']), unnest([type, "time", id]), NULL
FROM ocel_rows
UNION ALL
SELECT true, place, "row", key, value, declared FROM ocel_rows JOIN given USING (is_event, id);

SELECT count(*) FILTER (cases > 1) AS shared, (SELECT count(*) FROM ocel_items WHERE is_event) - count(*) AS left_out
FROM (SELECT count(*) AS cases FROM ocel_rows GROUP BY line);
