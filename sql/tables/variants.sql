-- One row per case, with the attributes that the source gives it.
CREATE TABLE cases (
    case_id VARCHAR,  -- The case's name in the source.
    variant_id INTEGER,  -- Joins to variants. NULL for a case without activity instances.
    order_id INTEGER,  -- Joins to orders.
    start_time TIMESTAMPTZ,  -- When its first activity instance started.
    end_time TIMESTAMPTZ,  -- When its last activity instance ended.
    duration_seconds DOUBLE,  -- The time from start_time to end_time.
    instance_count INTEGER  -- How many activity instances it has.
);

-- One row per case that is still running when the log ends. cases.is_open says the same.
CREATE TABLE open_case_ids (
    case_id VARCHAR  -- The case; joins to cases.
);

-- One row per instance of a signature, which cases share if their events are alike and their times
-- compare alike. It holds what those cases' instances have in common.
CREATE TABLE infixdb_slots (
    slot_id INTEGER,  -- Its number.
    "position" INTEGER,  -- As in activity_instances.
    activity VARCHAR,  -- As in activity_instances.
    start_rank INTEGER,  -- As in activity_instances.
    end_rank INTEGER,  -- As in activity_instances.
    is_unfinished BOOLEAN,  -- As in activity_instances.
    is_aborted BOOLEAN,  -- As in activity_instances.
    had_choice BOOLEAN,  -- True if other starts were open when it was closed.
    gap_before INTEGER,  -- The gap that it ends, if any.
    gap_after INTEGER  -- The gap that it begins, if any.
);

-- One row per activity instance, with what neither its slot nor its last event says.
CREATE TABLE infixdb_instances (
    instance_id BIGINT,  -- As in activity_instances.
    slot_id INTEGER,  -- Joins to infixdb_slots.
    event_id BIGINT,  -- Its last event; joins to events.
    start_event_id BIGINT,  -- Its first event, if that is another.
    start_time TIMESTAMPTZ,  -- The time of that first event.
    gap_seconds DOUBLE  -- The length of the gap that it ends, if any.
);

-- One row per activity instance that was suspended.
CREATE TABLE infixdb_pauses (
    instance_id BIGINT,  -- As in activity_instances.
    active_seconds DOUBLE,  -- As in activity_instances.
    pauses TIMESTAMPTZ[]  -- As in activity_instances.
);

-- One row per execution of an activity. x precedes y when x.end_rank < y.start_rank.
CREATE VIEW activity_instances AS
WITH
-- Of two columns with one name the first is read, so NULL stands in for a missing one.
events AS NOT MATERIALIZED (
    SELECT event_id, case_id, activity, start_timestamp, "timestamp", {{resource}}::VARCHAR AS resource
    FROM (SELECT *, NULL AS {{resource}} FROM events)
),
timed AS ({{include variants/timed_instances}})
SELECT
    instance_id AS instance_id,  -- Counts from 1, case by case.
    case_id AS case_id,  -- The case; joins to cases.
    "position" AS "position",  -- Its place in the case, from 1; joins to order_instances.
    timed.activity AS activity,  -- What was done.
    start_time AS start_time,  -- When it started.
    end_time AS end_time,  -- When it ended. An instant ends when it starts.
    start_rank AS start_rank,  -- Its start in the order of the case, from 1.
    end_rank AS end_rank,  -- Its end in the order of the case.
    coalesce(start_event_id, event_id) AS start_event_id,  -- The event that gave its start; joins to events.
    CASE WHEN NOT is_unfinished THEN event_id END AS end_event_id,  -- The event that gave its end. NULL if it is unfinished.
    is_unfinished AS is_unfinished,  -- True for a start without an end.
    coalesce(paused.active_seconds, (epoch_us(end_time) - epoch_us(start_time)) / 1e6) AS active_seconds,  -- The time from start_time to end_time, less that in which it was suspended.
    is_aborted AS is_aborted,  -- True if an abort ended it, and not a completion.
    pauses AS pauses,  -- When it was suspended and when it went on, in turn. NULL if never.
    resource AS resource  -- Who did it, by its last event. NULL if the log does not say.
FROM timed JOIN infixdb_slots USING (slot_id) LEFT JOIN infixdb_pauses AS paused USING (instance_id);

-- One row per concurrency variant: the tree that some cases share.
CREATE TABLE variants (
    variant_id INTEGER,  -- Counts from 1 by falling case_count, ties by text.
    variant VARCHAR,  -- The tree as text, such as a -> (b || c).
    case_count BIGINT,  -- How many cases have it.
    size INTEGER  -- Its number of nodes, operators included.
);

-- One row per node of a variant's tree.
CREATE TABLE variant_nodes (
    variant_id INTEGER,  -- Joins to variants.
    node_id INTEGER,  -- Counts from 1 within the variant, in the order of its text.
    parent_id INTEGER,  -- The node_id of its parent. NULL at the root.
    "position" INTEGER,  -- Its place among the children of its parent, from 1.
    reverse_position INTEGER,  -- The same, counted from the last child.
    depth INTEGER,  -- How many ancestors it has.
    operator VARCHAR,  -- sequence, concurrent or fall_through. NULL for a leaf.
    activity VARCHAR  -- The activity of a leaf.
);

-- One row per distinct order of activity instances. Orders refine variants, since a
-- fall-through hides the order inside it.
CREATE TABLE orders (
    order_id INTEGER,  -- Counts from 1 by falling case_count.
    variant_id INTEGER,  -- Joins to variants. NULL for the order of cases without instances.
    case_count BIGINT  -- How many cases have it.
);

-- One row per activity instance of an order: what all cases with that order have in common.
CREATE TABLE order_instances (
    order_id INTEGER,  -- Joins to orders.
    "position" INTEGER,  -- Its place in the order, from 1, by start_rank and then activity.
    activity VARCHAR,  -- What was done.
    start_rank INTEGER,  -- Its start, as in activity_instances.
    end_rank INTEGER,  -- Its end, as in activity_instances.
    node_id INTEGER  -- Its leaf in the variant's tree; joins to variant_nodes.
);

-- One row per relation and ordered pair of activities that have it somewhere, counted over pairs
-- of instances within a case.
CREATE VIEW activity_relations AS
WITH
instances AS (SELECT order_id, "position", activity COLLATE C AS activity, start_rank, end_rank FROM order_instances),
neighbours AS ({{include variants/neighbours}}),
per_order AS (
    SELECT 'eventually_follows' AS relation, * FROM ({{include variants/eventually_follows}})
    UNION ALL
    SELECT CASE WHEN is_overlap THEN 'concurrent' ELSE 'directly_follows' END, order_id, source, target, sum(pairs)::BIGINT
    FROM (FROM neighbours UNION ALL SELECT order_id, target, source, is_overlap, pairs FROM neighbours WHERE is_overlap)
    GROUP BY is_overlap, order_id, source, target
),
counted AS (
    SELECT relation, source, target, sum(pairs * case_count) AS pairs, sum(case_count) AS cases
    FROM per_order JOIN orders USING (order_id)
    GROUP BY relation, source, target
),
waiting AS (
    SELECT source COLLATE C AS source, target COLLATE C AS target, sum(seconds) AS seconds
    FROM ({{include variants/waits}})
    GROUP BY ALL
),
timed AS (
    SELECT
        counted.*,
        CASE WHEN relation = 'directly_follows' AND EXISTS (FROM cases WHERE start_time IS NOT NULL)
            THEN coalesce(seconds, 0)
        END AS seconds
    FROM counted LEFT JOIN waiting USING (source, target)
)
SELECT
    relation AS relation,  -- eventually_follows, directly_follows, or concurrent (in both directions).
    source AS source,  -- The activity that comes first.
    target AS target,  -- The activity that follows it, or overlaps it.
    pairs::BIGINT AS pair_count,  -- How many pairs of instances have the relation.
    cases::BIGINT AS case_count,  -- How many cases hold such a pair.
    seconds AS total_waiting_seconds,  -- For directly_follows, the idle time between them, counted once.
    seconds / pairs AS mean_waiting_seconds  -- The same, per pair.
FROM timed;

-- One row per share of a gap, a stretch of a case in which nothing runs. A case's rows add up to
-- its idle time.
CREATE VIEW IF NOT EXISTS waits AS
SELECT
    case_id AS case_id,  -- The case; joins to cases.
    source AS source,  -- An activity that ended as the gap began.
    target AS target,  -- An activity that started as the gap ended.
    make_timestamptz(epoch_us(gap_end) - (gap_seconds * 1e6)::BIGINT) AS start_time,  -- When the gap began.
    gap_end AS end_time,  -- When it ended.
    seconds AS seconds  -- Its length, shared equally among the pairs of instances on its two sides.
FROM (
    SELECT wait.*, event.case_id, coalesce(wait.start_time, event.start_timestamp, event."timestamp") AS gap_end
    FROM ({{include variants/waits}}) AS wait JOIN events AS event ON event.event_id = wait.event_id
);

-- One row per resource and activity that it has done.
CREATE VIEW IF NOT EXISTS workload AS
SELECT
    resource COLLATE C AS resource,  -- Who did it, as in activity_instances.
    activity COLLATE C AS activity,  -- What was done.
    count(*) AS instance_count,  -- How often.
    count(DISTINCT instance_id - "position") AS case_count,  -- In how many cases.
    sum(active_seconds) AS active_seconds  -- For how long in all, less suspensions. 0 for instants.
FROM activity_instances
WHERE resource IS NOT NULL
GROUP BY 1, 2;

-- One row per resource and other resource whose work directly follows its own.
CREATE VIEW IF NOT EXISTS handovers AS
SELECT
    source AS source,  -- The resource that hands the work over.
    target AS target,  -- The one that takes it up.
    count(*) AS pair_count,  -- How many pairs of instances follow each other so.
    count(DISTINCT case_key) AS case_count,  -- How many cases hold such a pair.
    CASE WHEN count(gap_end) > 0 THEN coalesce(sum(share * gap_seconds), 0) END AS total_waiting_seconds  -- The waits between them. NULL without times.
FROM ({{include timing/handovers}})
GROUP BY source, target;
