-- The rows of both skeleton tables, in one pass over the log. A rule is a row with a relation.
WITH
options AS ({{include skeleton/bound_options}}),
{{include skeleton/steps}},
rules AS ({{include skeleton/rules}}),
activities AS ({{include skeleton/activities}})
FROM activities UNION ALL BY NAME FROM rules
ORDER BY relation, source, target, activity
