-- The `starts` that are in a batch, with its beginning, its size and the moment at which all were ready.
-- Starts are together if each is within reach of the one before, and they are more than chance gives.
--
-- Also reads `targets`.
WITH
near AS (
    SELECT event_id, code, started, ready, reach, started - lag(started) OVER in_turn AS pause
    FROM starts JOIN targets USING (code)
    WINDOW in_turn AS (PARTITION BY code ORDER BY started)
    QUALIFY least(pause, lead(started) OVER in_turn - started) <= reach
),
chained AS (
    SELECT *, max(started) FILTER (pause IS NULL OR pause > reach) OVER (PARTITION BY code ORDER BY started) AS began FROM near
),
together AS (
    SELECT code, began, count(*) AS size, max(ready) AS all_ready, max(coalesce(pause, $night)) >= $night AS is_after_night
    FROM chained JOIN (SELECT code, greatest(tick, reach) / spacing AS chance FROM targets) USING (code)
    GROUP BY code, began, chance
    HAVING size - 1 >= chance + $deviations * sqrt(chance) AND min(ready) < max(ready)
),
-- What has piled up overnight starts together too. That shows nothing, unless little else is ever done.
batching AS (
    SELECT code
    FROM together JOIN targets USING (code)
    GROUP BY code, instances
    HAVING sum(size) >= $occasions AND (
        sum(size) >= $nearly_all * instances
        OR count(*) FILTER (NOT is_after_night) >= $occasions
            AND sum(size * (NOT is_after_night)::INTEGER) >= $many * (instances - sum(size * is_after_night::INTEGER))
    )
)
SELECT event_id, code, began, size, all_ready FROM chained JOIN together USING (code, began) SEMI JOIN batching USING (code)
