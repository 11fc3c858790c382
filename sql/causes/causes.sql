-- Fills `path_causes` and `infixdb_wait_causes`, from what paths.sql makes.
CREATE OR REPLACE TEMP TABLE open_quarters AS {{include causes/open_quarters}};
CREATE OR REPLACE TEMP TABLE batched AS {{include causes/batches}};

-- The calendar is one schedule for all. Without it, each activity that has off hours has its own.
CREATE OR REPLACE TEMP TABLE open_time AS
WITH
weekly_hours AS (
    SELECT code AS schedule, quarter // 96 AS weekday, min(quarter) % 96 * 15 AS opens, max(quarter) % 96 * 15 + 15 AS closes
    FROM (SELECT *, quarter - row_number() OVER (PARTITION BY code ORDER BY quarter) AS run FROM open_quarters)
    WHERE NOT $has_calendar
    GROUP BY code, weekday, run
),
horizons AS (
    FROM (SELECT DISTINCT schedule FROM weekly_hours),
        (SELECT min(ready) // 86400000000 - 1 AS first_day, max(ended) // 86400000000 AS last_day FROM starts)
)
FROM ({{include timing/stretches}})
UNION ALL BY NAME
SELECT 0 AS schedule, * FROM infixdb_working_time;

CREATE OR REPLACE TEMP MACRO holds(stretch, own_schedule, moment) AS
stretch.schedule = own_schedule AND stretch.day = floor(moment / 86400000000)::INTEGER AND moment BETWEEN stretch.since AND stretch.until - 1;

-- What a clock shows that stands still in off hours.
CREATE OR REPLACE TEMP MACRO reading(stretch, moment) AS
coalesce(stretch.worked_before + stretch.is_work::INTEGER * (moment - stretch.since), moment);

CREATE OR REPLACE TEMP TABLE busy AS {{include causes/busy}};
CREATE OR REPLACE TEMP TABLE lined_up AS {{include causes/lines}};

-- Where cases are served in order of arrival, one overtakes the case before it far less than it would
-- if that had the wait of some other case. In a queue of any order, a case waits the longer the more
-- lies ahead of it. A timer whose length has changed looks the same, so that is no sign beside a timer.
CREATE OR REPLACE TEMP TABLE queues AS
SELECT path_id, CASE
    WHEN sum(overtaking) <= $most_overtaking * sum(by_chance)
        AND sum(by_chance - overtaking) > $deviations * sqrt(sum((by_chance - overtaking) ^ 2)) THEN 'order'
    WHEN max(timer) = 0
        AND nullif(corr(sqrt(behind), sqrt(open)), 'nan') >= greatest($correlated, $deviations / sqrt(count(*))) THEN 'backlog'
END AS queue_sign
FROM lined_up
GROUP BY path_id;

INSERT INTO infixdb_wait_causes
WITH parts AS (
    -- The cases before it hold up the beginning of its open time, and its resource the end.
    SELECT *, least(open, CASE WHEN queue_sign IS NULL THEN 0 ELSE behind END + busy) AS queue
    FROM lined_up JOIN queues USING (path_id)
)
SELECT
    event_id, path_id, make_timestamptz(ready),
    [it * share / 1e6 FOR it IN [planned, timer, batch, off_hours, queue, open - queue]]
FROM parts;

INSERT INTO path_causes
WITH
totals AS (
    SELECT
        path_id, sum(seconds[1]) AS planned, sum(seconds[2]) AS timer, sum(seconds[3]) AS batch,
        sum(seconds[4]) AS off_hours, sum(seconds[5]) AS queue, sum(seconds[6]) AS other
    FROM infixdb_wait_causes
    GROUP BY path_id
),
batch_sizes AS (SELECT code, median(size) AS batch_size FROM (SELECT DISTINCT code, began, size FROM batched) GROUP BY code),
usual AS (
    SELECT code, quarter // 96 % 7 AS weekday, quarter % 96 AS of_day, sum(instances) AS done
    FROM quarters SEMI JOIN open_quarters AS open ON open.code = quarters.code AND open.quarter = quarters.quarter % 672
    GROUP BY GROUPING SETS ((code, weekday), (code, of_day))
    WINDOW cycle AS (PARTITION BY code, weekday IS NULL)
    QUALIFY sum(done) OVER (cycle ORDER BY done) > $exceptions * sum(done) OVER cycle
),
hours AS (
    SELECT
        code, list(weekday ORDER BY weekday) FILTER (of_day IS NULL) AS weekdays,
        list(of_day ORDER BY of_day) FILTER (weekday IS NULL AND tick < 864e8) AS quarter_hours
    FROM usual JOIN targets USING (code)
    GROUP BY code
)
SELECT
    path_id, source, target, planned + timer + batch + off_hours + queue + other, totals.* EXCLUDE (path_id),
    CASE WHEN timer > 0 THEN length / 1e6 END, batch_size, queue_sign, weekdays, quarter_hours
FROM totals
JOIN waiting_paths USING (path_id)
JOIN queues USING (path_id)
LEFT JOIN batch_sizes USING (code)
LEFT JOIN hours USING (code)
ORDER BY path_id;
