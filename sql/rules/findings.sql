-- Ends a check of the user's rules: fills `case_findings` and `checked_rules`.
--
-- Reads `own_rules`, `traces`, and the tables of scopes.sql and ties.sql.

-- Where more sight only ever helps or only ever harms, the stored and the loose state are the two extremes.
INSERT INTO doubts
SELECT rule_id, tie_id
FROM (SELECT rule_id, tie_id, state FROM order_states JOIN ties USING (order_id, is_open)) AS stored
FULL JOIN loose_states AS loose USING (rule_id, tie_id)
WHERE stored.state IS DISTINCT FROM loose.state AND rule_id IN (SELECT rule_id FROM own_rules WHERE is_monotone);

INSERT INTO case_findings BY NAME
WITH
doubted AS (SELECT rule_id, case_id, 'unjudged' AS state FROM doubts JOIN case_ties USING (tie_id)),
found AS (
    FROM order_states JOIN own_rules USING (rule_id) JOIN scoped_cases USING (scope_id, order_id, is_open)
    ANTI JOIN doubted USING (rule_id, case_id)
    UNION ALL BY NAME
    FROM (FROM case_states WHERE state <> 'kept' UNION ALL BY NAME FROM doubted)
    JOIN own_rules USING (rule_id) JOIN scoped_cases USING (scope_id, case_id)
)
SELECT
    rule_id, case_id, state, due_time,
    CASE WHEN state = 'broken' THEN "position" END AS "position",
    CASE WHEN state = 'broken' THEN meaning || ', but here ' || detail || '.' END AS explanation
FROM found;

INSERT INTO checked_rules BY NAME
WITH
scoped_orders AS (SELECT scope_id, order_id, count(*) AS cases FROM scoped_cases GROUP BY ALL),
-- The activities that put a rule between two of them to the test.
triggers AS (
    SELECT
        rule_id, scope_id,
        unnest(if(relation IN ('equivalence', 'not_coexistence'), sources || targets, sources)) AS activity
    FROM own_rules
    WHERE target IS NOT NULL AND relation NOT IN ('deadline', 'separation', 'binding')
),
applied AS (
    SELECT rule_id, sum(cases) AS cases
    FROM (SELECT DISTINCT rule_id, scope_id, order_id FROM triggers JOIN traces USING (activity))
    JOIN scoped_orders USING (scope_id, order_id)
    GROUP BY rule_id
    UNION ALL
    SELECT rule_id, cases
    FROM own_rules JOIN (SELECT scope_id, sum(cases) AS cases FROM scoped_orders GROUP BY ALL) USING (scope_id)
    WHERE target IS NULL
    UNION ALL
    SELECT rule_id, count(*)
    FROM case_states JOIN own_rules USING (rule_id) JOIN scoped_cases USING (scope_id, case_id)
    GROUP BY rule_id
),
found AS (
    SELECT
        rule_id,
        count(*) FILTER (state = 'broken') AS broken,
        count(*) FILTER (state = 'due') AS due,
        count(*) FILTER (state = 'unjudged') AS unjudged
    FROM case_findings
    GROUP BY rule_id
)
SELECT
    rule_id, rule, relation, source, target, meaning,
    coalesce(cases, 0) AS applied_count,
    coalesce(broken, 0) AS broken_count,
    coalesce(due, 0) AS due_count,
    coalesce(unjudged, 0) AS unjudged_count
FROM own_rules LEFT JOIN applied USING (rule_id) LEFT JOIN found USING (rule_id)
ORDER BY rule_id;
