-- The moments at which a resource took up work as soon as it was free, each with the moment since which
-- it had been at work. Had it been idle in open time, no case would have been waiting for it then.
--
-- Reads `starts`, `targets` and `open_time`.
WITH
turns AS (
    SELECT
        resource, started, min(schedule) AS schedule, least(max(duration) * $changeover, $longest_break) AS longest_break,
        lag(max(ended)) OVER (PARTITION BY resource ORDER BY started) AS freed
    FROM starts JOIN targets USING (code)
    WHERE resource IS NOT NULL AND started < ended
    GROUP BY resource, started
),
breaks AS (
    SELECT
        turns.*, reading(at_start, started) - reading(at_free, freed) AS idle,
        -- Learnt hours may be a quarter of an hour too long at each end.
        CASE WHEN freed IS NULL OR freed < started AND idle > longest_break + least(started - freed - idle, 18e8) THEN started END AS came_back
    FROM turns
    LEFT JOIN open_time AS at_start ON holds(at_start, turns.schedule, started)
    LEFT JOIN open_time AS at_free ON holds(at_free, turns.schedule, freed)
)
SELECT resource, started, last_value(came_back IGNORE NULLS) OVER (PARTITION BY resource ORDER BY started) AS busy_since
FROM breaks
QUALIFY busy_since < started AND freed <= started + longest_break
