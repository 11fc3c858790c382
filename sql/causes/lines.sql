-- Each wait, cut at the moments at which its timer has run and its batch is ready, and the rest into off
-- hours and `open` time. Of that, it is `behind` an earlier case on its path for some, and its resource is
-- `busy` for some. `overtaking` is how far it gets ahead of the case before it, and `by_chance` how far it
-- would if that had the wait of a case from far off.
--
-- Reads `starts`, `slot_paths`, `targets`, `waiting_paths`, `batched`, `busy` and `open_time`.
WITH
cut AS (
    SELECT
        event_id, path_id, share, schedule, ready, started, ended,
        CASE WHEN path.is_planned THEN started - ready ELSE 0 END AS planned,
        CASE WHEN planned = 0 AND started - ready BETWEEN at_least AND at_most THEN least(length, started - ready) ELSE 0 END AS timer,
        least(started, greatest(ready + planned, all_ready) + timer) AS due,
        greatest(due, coalesce(busy_since, started)) AS held
    FROM starts
    JOIN slot_paths USING (slot_id)
    JOIN targets USING (code)
    JOIN waiting_paths AS path USING (path_id, code)
    LEFT JOIN (SELECT event_id, all_ready FROM batched) USING (event_id)
    LEFT JOIN busy USING (resource, started)
    WHERE ready < started
),
clocked AS (
    SELECT
        cut.*, reading(at_due, due) AS arrival, reading(at_start, started) - arrival AS open,
        arrival + open - reading(at_held, held) AS busy
    FROM cut
    LEFT JOIN open_time AS at_due ON holds(at_due, cut.schedule, due)
    LEFT JOIN open_time AS at_held ON holds(at_held, cut.schedule, held)
    LEFT JOIN open_time AS at_start ON holds(at_start, cut.schedule, started)
),
in_line AS (
    SELECT
        *, max(arrival + open + ended - started) OVER (line ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS cleared,
        CASE WHEN due > lag(due) OVER line THEN arrival - lag(arrival) OVER line END AS head_start,
        lag(open) OVER line AS wait_before,
        coalesce(lead(open, half) OVER line, lag(open, half) OVER line) AS far_wait
    FROM clocked
    JOIN (SELECT path_id, count(*) // 2 AS half FROM starts JOIN slot_paths USING (slot_id) WHERE ready < started GROUP BY path_id) USING (path_id)
    -- Cases that arrive together must not be put in the order in which they are served.
    WINDOW line AS (PARTITION BY path_id ORDER BY due, hash(started, ended, ready, share, held))
)
SELECT
    event_id, path_id, share, ready, planned, timer, due - ready - planned - timer AS batch,
    started - due - open AS off_hours, open, busy, greatest(cleared - arrival, 0) AS behind,
    greatest(wait_before - open - head_start, 0)::DOUBLE AS overtaking,
    greatest(far_wait - open - head_start, 0)::DOUBLE AS by_chance
FROM in_line
