-- Makes the borrowed tables of a trial log those of the `chosen_cases` alone. Variants and orders are
-- numbered again, as in a sub-log. What has a row for each event is copied if the `kind` is
-- TABLE, and stays in the file if it is VIEW.
--
-- Each other name in braces is that table of the whole log.
CREATE TABLE infixdb_chosen AS
SELECT case_id, variant_id AS whole_variant_id, order_id AS whole_order_id
FROM (SELECT case_id, variant_id, order_id FROM {{cases}}) SEMI JOIN chosen_cases USING (case_id);

CREATE TABLE infixdb_chosen_variants AS
SELECT
    row_number() OVER (ORDER BY chosen.case_count DESC, variant COLLATE C ASC)::INTEGER AS variant_id,
    variant, chosen.case_count, size, whole_variant_id
FROM (SELECT whole_variant_id, count(*) AS case_count FROM infixdb_chosen GROUP BY ALL) AS chosen
JOIN {{variants}} ON variant_id = whole_variant_id
ORDER BY 1;

CREATE TABLE infixdb_chosen_orders AS
SELECT
    row_number() OVER (ORDER BY chosen.case_count DESC, whole_order_id ASC)::INTEGER AS order_id,
    variant_id, chosen.case_count, whole_order_id
FROM (SELECT whole_order_id, whole_variant_id, count(*) AS case_count FROM infixdb_chosen GROUP BY ALL) AS chosen
LEFT JOIN infixdb_chosen_variants USING (whole_variant_id)
ORDER BY 1;

CREATE OR REPLACE VIEW variants AS SELECT * EXCLUDE (whole_variant_id) FROM infixdb_chosen_variants;

CREATE OR REPLACE VIEW orders AS SELECT * EXCLUDE (whole_order_id) FROM infixdb_chosen_orders;

CREATE OR REPLACE VIEW variant_nodes AS
SELECT whole.* REPLACE (chosen.variant_id AS variant_id)
FROM {{variant_nodes}} AS whole JOIN infixdb_chosen_variants AS chosen ON whole.variant_id = chosen.whole_variant_id;

CREATE OR REPLACE VIEW order_instances AS
SELECT whole.* REPLACE (chosen.order_id AS order_id)
FROM {{order_instances}} AS whole JOIN infixdb_chosen_orders AS chosen ON whole.order_id = chosen.whole_order_id;

CREATE OR REPLACE VIEW cases AS
SELECT whole.* REPLACE (chosen.variant_id AS variant_id, chosen.order_id AS order_id)
FROM (FROM {{cases}} SEMI JOIN infixdb_chosen USING (case_id)) AS whole
JOIN infixdb_chosen_orders AS chosen ON whole.order_id = chosen.whole_order_id;

CREATE OR REPLACE VIEW open_case_ids AS FROM {{open_case_ids}} SEMI JOIN infixdb_chosen USING (case_id);

CREATE {{kind}} infixdb_chosen_events AS FROM {{events}} SEMI JOIN infixdb_chosen USING (case_id);

CREATE OR REPLACE VIEW events AS FROM infixdb_chosen_events;

CREATE TABLE infixdb_chosen_event_ids AS SELECT event_id FROM events;

CREATE {{kind}} infixdb_chosen_instances AS FROM {{infixdb_instances}} SEMI JOIN infixdb_chosen_event_ids USING (event_id);

CREATE OR REPLACE VIEW infixdb_instances AS FROM infixdb_chosen_instances;
