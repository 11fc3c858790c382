-- The seconds that each of the `timed_cases` (case_id, place) spends in each wait and activity, and in how
-- many `rounds`, from its `first_position` to its `last_position`.
-- `source`, `target` and `activity` give the numbers of those, from 0 to below $count.
WITH
first_instances AS MATERIALIZED (
    SELECT instance_id - 1 AS case_key, place, first_position, last_position
    FROM activity_instances JOIN timed_cases USING (case_id) WHERE "position" = 1
),
spent AS (
    SELECT instance_id - "position" AS case_key, {{source}} * $count::BIGINT + {{target}} AS spent_in, seconds,
        "position" - 1 AS since, "position" AS until
    FROM ({{include variants/waits}}) JOIN (SELECT slot_id, "position" FROM infixdb_slots) USING (slot_id)
    UNION ALL
    SELECT instance_id - "position", $count::BIGINT * $count + {{activity}}, (epoch_us(end_time) - epoch_us(start_time)) / 1e6,
        "position", "position"
    FROM activity_instances
    WHERE start_time < end_time
)
SELECT place, spent_in::UINTEGER AS spent_in, sum(seconds) AS seconds, count(*)::INTEGER AS rounds
FROM spent JOIN first_instances USING (case_key)
WHERE first_position <= since AND until <= last_position
GROUP BY place, spent_in
