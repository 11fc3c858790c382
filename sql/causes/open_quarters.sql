-- The quarters of an hour of the week in which an activity is done, for each that has off hours. Those are
-- runs of quiet days, hours of the week or quarters of the day that are too long for chance. The evidence
-- is in distinct hours, since the many instances of one batch show no more than one does.
--
-- Reads `quarters` and `targets`.
WITH
cycles (width, period) AS (VALUES (96, 672), (4, 672), (1, 96)),
used AS (
    SELECT code, width, quarter % period // width AS place, sum(instances) AS done, count(DISTINCT quarter // 4) AS occasions
    FROM quarters, cycles
    GROUP BY code, width, place
),
places AS (
    SELECT
        code, width, period, place, coalesce(done, 0) AS done, coalesce(occasions, 0) AS occasions,
        instances * width / period AS even_done, hours * width / period AS even_occasions,
        coalesce(occasions <= 1 OR done <= $quiet * even_done, true) AS is_quiet
    FROM (
        SELECT *, unnest(range(period // width)) AS place FROM targets, cycles
        WHERE span >= 2 * period AND width * 9e8 >= tick
    )
    LEFT JOIN used USING (code, width, place)
),
-- The last run of a cycle goes on in the first.
runs AS (
    SELECT *, count(*) FILTER (NOT is_quiet) OVER (cycle ORDER BY place) % nullif(count(*) FILTER (NOT is_quiet) OVER cycle, 0) AS run
    FROM places
    WINDOW cycle AS (PARTITION BY code, width)
),
off_places AS (
    SELECT code, width, period, unnest(list(place)) AS place
    FROM runs
    WHERE is_quiet
    GROUP BY code, width, period, run
    HAVING sum(done) <= $quiet * sum(even_done)
        -- The more places a cycle has, the more tries has chance.
        AND sum(even_occasions - occasions) > sqrt(sum(even_occasions) * ln(period / width / $false_alarms))
)
SELECT code, unnest(range(672)) AS quarter FROM (SELECT DISTINCT code FROM off_places)
EXCEPT
SELECT code, unnest(range(place * width + step, 672, period)) FROM (SELECT *, unnest(range(width)) AS step FROM off_places)
