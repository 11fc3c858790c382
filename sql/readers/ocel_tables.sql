-- What a file of OCEL 2.0 holds, whatever its format. All rows are in the file's order.
CREATE OR REPLACE TEMP TABLE ocel_items (is_event BOOLEAN, id VARCHAR, type VARCHAR, "time" VARCHAR);

-- The attributes of events and objects. An object's holds from its `time` on.
CREATE OR REPLACE TEMP TABLE ocel_values (
    is_event BOOLEAN, id VARCHAR, key VARCHAR, value VARCHAR, declared VARCHAR, "time" VARCHAR
);

CREATE OR REPLACE TEMP TABLE ocel_links (id VARCHAR, object_id VARCHAR);
