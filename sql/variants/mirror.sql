-- Gives a `column` of `cases` the `value` of each case in the table `known`, and the others a `default`.
-- It changes no row needlessly. A subquery for each case would be several times slower than these joins.
UPDATE cases SET {{column}} = known.value
FROM (SELECT case_id, {{value}} AS value FROM {{known}}) AS known
WHERE known.case_id = cases.case_id COLLATE C AND cases.{{column}} IS DISTINCT FROM known.value;

UPDATE cases SET {{column}} = {{default}}
WHERE {{column}} IS DISTINCT FROM {{default}} AND case_id COLLATE C NOT IN (SELECT case_id FROM {{known}});
