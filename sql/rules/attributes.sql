-- Adds to `case_states` each separation and binding on $attribute, for the cases that hold two
-- instances to compare. Those are never paired, so the work stays linear.
--
-- Reads `own_rules`, `activity_instances`, and the query `values` (event_id, written).
INSERT INTO case_states BY NAME
WITH
compared AS (SELECT rule_id, relation, sources, targets FROM own_rules WHERE attribute = $attribute),
sides AS (
    SELECT *, list_contains(sources, activity) AS is_source, list_contains(targets, activity) AS is_target
    FROM (SELECT *, unnest(list_distinct(sources || targets)) AS activity FROM compared)
),
by_value AS (
    SELECT
        rule_id, case_id,
        CASE WHEN NOT list_contains($none_words, upper(trim(written))) THEN written END AS value,
        count(*) AS instances,
        bool_or(is_source) AS in_source,
        max("position") FILTER (is_target) AS target_position
    FROM activity_instances
    JOIN sides USING (activity)
    LEFT JOIN ({{values}}) ON event_id = coalesce(end_event_id, start_event_id)
    GROUP BY ALL
),
by_case AS (
    SELECT
        rule_id, case_id,
        bool_or(value IS NULL) AS has_null,
        min(value) FILTER (in_source AND target_position > 0 AND instances > 1) AS shared,
        arg_min(target_position, value) FILTER (in_source AND instances > 1) AS shared_position,
        min(value) FILTER (in_source) AS low_source,
        max(value) FILTER (in_source) AS high_source,
        min(value) FILTER (target_position > 0) AS low_target,
        max(value) FILTER (target_position > 0) AS high_target,
        arg_min(target_position, value) AS low_position,
        arg_max(target_position, value) AS high_position
    FROM by_value
    GROUP BY rule_id, case_id
    HAVING bool_or(in_source) AND count(target_position) > 0 AND sum(instances) > 1
)
SELECT
    rule_id, case_id,
    CASE
        WHEN relation = 'separation' THEN 'both have ' || shared
        WHEN low_source <> high_target THEN 'they have ' || low_source || ' and ' || high_target
        WHEN high_source <> low_target THEN 'they have ' || high_source || ' and ' || low_target
    END AS detail,
    CASE WHEN detail IS NOT NULL THEN 'broken' WHEN has_null THEN 'unjudged' ELSE 'kept' END AS state,
    CASE
        WHEN relation = 'separation' THEN shared_position
        WHEN low_source <> high_target THEN high_position
        ELSE low_position
    END AS "position"
FROM by_case JOIN compared USING (rule_id);
