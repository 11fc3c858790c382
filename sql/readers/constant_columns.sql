-- For each column, whether no case has two values in the first events. NULL if it is empty there.
-- Comparing hashes keeps the state of a case small and fixed, whatever the values are.
WITH hashes AS (
    SELECT
        case_id,
        CASE WHEN COLUMNS(* EXCLUDE (case_id)) IS NOT NULL
            THEN hash(COLUMNS(* EXCLUDE (case_id)))
        END
    FROM (SELECT case_id, {{columns}} FROM events WHERE event_id <= $events)
),
per_case AS (
    SELECT min(COLUMNS(* EXCLUDE (case_id))) = max(COLUMNS(* EXCLUDE (case_id)))
    FROM hashes
    GROUP BY case_id
)
SELECT bool_and(COLUMNS(*)) FROM per_case
