-- Fills `order_violations` with what the open and the closed cases of each order break, and
-- `order_obligations` with what the open ones may yet meet.
--
-- Reads `unmet`, and the forms of sentences in `wording`.
INSERT INTO order_obligations BY NAME
WITH options AS (SELECT $boundary::VARCHAR[] AS boundary)
SELECT order_id, relation, source, target, rule FROM ({{include skeleton/worded}}) WHERE is_obligation;

INSERT INTO order_violations BY NAME
WITH
options AS (SELECT $boundary::VARCHAR[] AS boundary),
broken AS NOT MATERIALIZED (FROM ({{include skeleton/worded}}) WHERE NOT is_obligation)
FROM ({{include skeleton/weighed}});
