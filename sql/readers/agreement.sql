-- For each of the `columns` of some `events`, with ids from $after to $last_event, how its values stand to each other
-- within the groups of `keys`. The numbers are those of Agreement, and the highest counts.
-- Comparing hashes keeps the state of a group small and fixed, whatever the values are.
WITH
hashes AS (
    SELECT
        {{keys}},
        CASE WHEN COLUMNS(* EXCLUDE ({{keys}})) NOTNULL THEN hash(COLUMNS(* EXCLUDE ({{keys}}))) END
    FROM (SELECT {{keys}}, {{columns}} FROM {{events}} WHERE event_id > $after AND event_id <= $last_event)
),
per_group AS (
    SELECT
        CASE WHEN min(COLUMNS(* EXCLUDE ({{keys}}))) <> max(COLUMNS(* EXCLUDE ({{keys}}))) THEN 3
            ELSE least(count(COLUMNS(* EXCLUDE ({{keys}}))), 2)
        END
    FROM hashes
    GROUP BY {{keys}}
)
SELECT coalesce(max(COLUMNS(*)), 0) FROM per_group
