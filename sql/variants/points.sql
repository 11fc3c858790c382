-- The starts and ends of all instances, in order.
--
-- Reads `instances` (instance_key, case_key, start_moment, end_moment, sort_key) and one row of
-- `ordering` (is_strict, breaks_ties).
SELECT instance_key, turn & 1 = 1 AS is_end
FROM (
    -- Within a moment, starts take even turns and ends odd ones.
    SELECT
        instance_key,
        case_key,
        CASE WHEN is_end = 1 THEN end_moment ELSE start_moment END AS moment,
        is_end + 2 * CASE
            WHEN breaks_ties AND start_moment = end_moment THEN sort_key
            WHEN breaks_ties THEN (1 - is_end) * (1::BIGINT << 40)
            WHEN is_strict THEN is_end
            -- Intervals end, then the instants happen, then intervals start.
            WHEN start_moment = end_moment THEN 1
            ELSE 2 * (1 - is_end)
        END AS turn
    FROM (SELECT *, unnest([0, 1]) AS is_end FROM instances), ordering
)
ORDER BY case_key ASC, moment ASC, turn ASC
