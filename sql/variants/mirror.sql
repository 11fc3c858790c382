-- Brings a column of `cases` in line with the `known` values (case_id, value), and changes no row needlessly.
-- A subquery for each case would be several times slower than these joins.
UPDATE cases SET {{column}} = known.value
FROM ({{known}}) AS known
WHERE known.case_id = cases.case_id COLLATE C AND cases.{{column}} IS DISTINCT FROM known.value;

UPDATE cases SET {{column}} = {{default}}
WHERE {{column}} IS DISTINCT FROM {{default}} AND case_id COLLATE C NOT IN (SELECT case_id FROM ({{known}}));
