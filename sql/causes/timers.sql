-- The paths whose waits gather at one `length`. Either many end just above it and few just below; or
-- none is shorter, and those that nothing else held up stand out at it. If many are shorter, the timer is
-- only that of the waits which gather. Lengths are counted in steps of a quarter of a percent.
--
-- Reads `starts`, `slot_paths` and `targets`.
WITH
lengths AS NOT MATERIALIZED (
    SELECT path_id, ready, started - ready AS waited FROM starts JOIN slot_paths USING (slot_id) WHERE ready < started
),
steps AS (
    SELECT path_id, floor(400 * ln(waited))::INTEGER AS step, count(*)::DOUBLE AS waits, min(waited) AS length
    FROM lengths
    GROUP BY path_id, step
),
counted AS (
    SELECT
        path_id, length, sum(waits) OVER (by_length ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS total,
        sum(waits) OVER (by_length ROWS UNBOUNDED PRECEDING) - waits AS shorter,
        sum(waits) OVER (by_length RANGE BETWEEN $steps_below PRECEDING AND CURRENT ROW) - waits AS below,
        sum(waits) OVER (by_length RANGE BETWEEN CURRENT ROW AND 1 FOLLOWING) AS at_length,
        sum(waits) OVER (by_length RANGE BETWEEN CURRENT ROW AND $steps_above FOLLOWING) AS above
    FROM steps
    WINDOW by_length AS (PARTITION BY path_id ORDER BY step)
),
-- Coarse times gather by themselves, so a length has to be many ticks.
best AS (
    SELECT DISTINCT ON (path_id)
        path_id, length, shorter > $many * total AS is_partial,
        CASE
            WHEN above >= $many * total AND length >= 3 * tick THEN $steps_above + 1
            WHEN shorter <= $exceptions * total AND at_length >= $occasions AND length >= 200 * tick
                AND at_length / 2 >= $spike * (above - at_length) / ($steps_above - 1) THEN 2
        END AS width
    FROM counted, (SELECT min(tick) AS tick FROM targets)
    WHERE width IS NOT NULL AND above >= $edge * below AND length >= $together
    ORDER BY path_id, above + at_length DESC, length
),
gathered AS (
    SELECT *, 2 * pi() * ready / CASE WHEN length < 1.5 * 864e8 THEN 864e8 ELSE 7 * 864e8 END AS angle
    FROM lengths JOIN best USING (path_id)
    WHERE waited BETWEEN length AND length * exp(width / 400)
)
SELECT
    path_id, length, length / exp($steps_above / 800) AS at_least,
    CASE WHEN is_partial THEN max(waited) ELSE 'inf'::DOUBLE END AS at_most
FROM gathered
GROUP BY path_id, length, is_partial
-- A night or a weekend has one length too, but it always begins at the same time of the day or week.
HAVING count(DISTINCT ready // 60000000) >= $occasions
    AND (sqrt(avg(cos(angle)) ^ 2 + avg(sin(angle)) ^ 2) < $aligned OR length NOT BETWEEN $night AND 7 * 864e8)
