-- The `starts` of all instances, and the `waiting_paths` with what sets a date for their targets: a plan, or
-- a timer. Moments and lengths are microseconds. The thresholds are in timing/causes.py.
CREATE OR REPLACE TEMP TABLE activity_codes AS
SELECT activity, row_number() OVER (ORDER BY activity)::INTEGER AS code FROM infixdb_slots GROUP BY activity;

-- Each slot that ends a wait, with its share of the gap.
CREATE OR REPLACE TEMP TABLE slot_paths AS
WITH infixdb_instances AS (SELECT slot_id, 1::DOUBLE AS gap_seconds FROM infixdb_slots)
SELECT slot_id, source, target, sum(seconds) AS share, dense_rank() OVER (ORDER BY source, target)::INTEGER AS path_id
FROM ({{include variants/waits}})
GROUP BY slot_id, source, target;

CREATE OR REPLACE TEMP TABLE starts AS
SELECT
    event_id, slot_id, code, CASE WHEN resource IS NOT NULL THEN hash(resource) END AS resource,
    epoch_us(start_time) AS started, epoch_us(end_time) AS ended, started - coalesce(gap_seconds * 1e6, 0)::BIGINT AS ready
FROM activity_instances
JOIN (SELECT instance_id, event_id, slot_id, gap_seconds FROM infixdb_instances) USING (instance_id)
JOIN (SELECT slot_id, code FROM infixdb_slots JOIN activity_codes USING (activity)) USING (slot_id);

CREATE OR REPLACE TEMP TABLE quarters AS {{include causes/quarters}};
CREATE OR REPLACE TEMP TABLE targets AS {{include causes/targets}};

CREATE OR REPLACE TEMP TABLE waiting_paths AS
SELECT path_id, source, target, code, is_planned OR has_own_dates AND length IS NULL AS is_planned, length, at_least, at_most
FROM (SELECT DISTINCT path_id, source, target FROM slot_paths)
JOIN activity_codes ON activity = target
JOIN targets USING (code)
LEFT JOIN ({{include causes/timers}}) USING (path_id);
