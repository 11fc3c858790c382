-- Fills the tables of ocel_tables.sql from the `text` of a JSON file, which is the one row of source_batch.
CREATE OR REPLACE TEMP TABLE ocel_members AS
WITH parsed AS MATERIALIZED (
    SELECT from_json(text, '{
        "events": [{
            "id": "VARCHAR", "type": "VARCHAR", "time": "VARCHAR",
            "attributes": [{"name": "VARCHAR", "value": "JSON"}], "relationships": [{"objectId": "VARCHAR"}]
        }],
        "objects": [{"id": "VARCHAR", "type": "VARCHAR", "attributes": [{"name": "VARCHAR", "value": "JSON", "time": "VARCHAR"}]}]
    }') AS log
    FROM source_batch
)
SELECT true AS is_event, unnest(log.events, max_depth := 2) FROM parsed
UNION ALL BY NAME
SELECT false AS is_event, unnest(log.objects, max_depth := 2) FROM parsed;

INSERT INTO ocel_items SELECT is_event, id, type, "time" FROM ocel_members;

INSERT INTO ocel_values
SELECT
    is_event, id, name, nullif(value ->> '$', 'NaN'),
    CASE json_type(value) WHEN 'DOUBLE' THEN 'DOUBLE' WHEN 'BIGINT' THEN 'BIGINT' WHEN 'UBIGINT' THEN 'BIGINT' END,
    "time"
FROM (SELECT is_event, id, unnest(attributes, max_depth := 2) FROM ocel_members);

INSERT INTO ocel_links SELECT id, unnest(relationships).objectId FROM ocel_members;
