-- Adds to `order_states` the rules that `set_rules` stand for, and to `loose_states` what they would be
-- if each tied instance came both before and after the others. No real order gives more sight than that.
--
-- Reads `own_rules`, `set_rules` (with own_id, and the form of its `breach`), `traces`, and the tables
-- of scopes.sql and ties.sql.
CREATE OR REPLACE TEMP MACRO times(n) AS CASE n WHEN 1 THEN 'once' WHEN 2 THEN 'twice' ELSE coalesce(n || ' times', '') END;

-- A tie goes as an order with a negative id.
CREATE OR REPLACE TEMP TABLE unmet_rules AS
WITH
barriers AS (
    SELECT order_id, activity, start_rank, end_rank FROM traces
    UNION ALL
    -- Only what is surely in the way. With vague times, one pair of ranks cannot say that.
    SELECT -tie_id, activity, earliest_start, latest_end FROM tied_instances JOIN ties USING (tie_id) WHERE NOT is_vague
),
loose_traces AS NOT MATERIALIZED (
    SELECT order_id, activity, "position", start_rank, end_rank FROM traces
    UNION ALL
    SELECT -tie_id, activity, "position", latest_start, earliest_end FROM tied_instances
)
FROM (WITH traces AS NOT MATERIALIZED (FROM loose_traces) FROM ({{include rules/unmet}}));

INSERT INTO order_states BY NAME
SELECT DISTINCT ON (own_id, order_id, is_open)
    own_id AS rule_id, order_id, is_open, "position",
    if(is_open AND is_mendable, 'due', 'broken') AS state,
    CASE
        WHEN relation = 'unknown_activity' THEN sources[1] || ' occurs ' || times(source_count)
        WHEN target_count = 0 AND relation NOT IN ('equivalence', 'min_count', 'max_count')
            THEN 'there is no ' || array_to_string(targets, ' or ')
        ELSE format(breach, times(source_count), times(target_count))
    END AS detail
FROM unmet_rules JOIN order_conformance USING (order_id)
-- Of an equivalence, the direction in which it was written speaks.
ORDER BY own_id, order_id, is_open, if(relation = 'equivalence', unmet_rules.rule_id, 0), "position";

INSERT INTO loose_states
SELECT own_id, tie_id, if(is_open AND is_mendable, 'due', 'broken')
FROM unmet_rules JOIN ties ON tie_id = -unmet_rules.order_id;
