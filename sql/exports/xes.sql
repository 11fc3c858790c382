-- Some traces of an XES file, a line per event, such that loading it gives the same order again.
--
-- Reads `events`, `activity_instances` and `cases`, and needs xes_macros.sql. The attributes are
-- lists of expressions. The planner drops the steps that the bound values make needless.
WITH
traces AS MATERIALIZED (
    SELECT
        case_id,
        row_number() OVER () AS trace,
        concat('<trace>', xes_string('concept:name', case_id), {{case_attributes}}) AS head
    FROM (FROM cases LIMIT $case_count OFFSET $cases_before) AS cases
),
events AS NOT MATERIALIZED (FROM events WHERE $is_whole OR case_id IN (SELECT case_id FROM traces)),
activity_instances AS NOT MATERIALIZED (
    FROM activity_instances WHERE $is_whole OR case_id IN (SELECT case_id FROM traces)
),
-- The events that start or end an instance. One row of the source can do both.
endpoints AS (
    SELECT
        event_id, instance_id, start_rank, end_rank, is_unfinished,
        event_id = start_event_id AS starts,
        event_id IS NOT DISTINCT FROM end_event_id AS ends
    FROM (
        SELECT *, unnest([start_event_id, nullif(end_event_id, start_event_id)]) AS event_id
        FROM activity_instances
    )
    WHERE event_id IS NOT NULL
),
-- A suspend or resume needs the id of its instance in order to load back.
switches AS (SELECT event_id, instance_id FROM ({{include variants/switches}}) WHERE $has_switches),
spelled AS (
    SELECT
        event_id, case_id, sort_key, start_timestamp, start_timestamp_nanos, "timestamp", timestamp_nanos, is_date_only,
        lower(trim(lifecycle)) AS word,
        xml_text(lifecycle) AS lifecycle,
        xml_text(activity) AS activity,
        concat(
            CASE WHEN $keeps_order THEN xes_int('infixdb:order', sort_key) END,
            xes_string('infixdb:source_instance', lifecycle_instance),
            {{event_attributes}}
        ) AS attributes
    FROM events
),
-- A row that lasts is written twice. So is a bare date, which lasts its day unless order_by places it.
sides AS (
    SELECT
        spelled.*, trace, endpoints.instance_id, start_rank, end_rank, is_unfinished, starts, ends,
        coalesce(endpoints.instance_id, switches.instance_id) AS thread,
        coalesce(
            start_timestamp <> "timestamp"
            OR start_timestamp = "timestamp" AND start_timestamp_nanos IS DISTINCT FROM timestamp_nanos,
            false
        ) AS lasts,
        is_date_only IS TRUE AND (lasts OR NOT $breaks_ties) AS fills_day,
        starts AND ends AND (lasts OR fills_day) AS is_split,
        unnest(CASE WHEN is_split THEN [false, true] ELSE [ends] END) AS is_end
    FROM spelled
    JOIN traces USING (case_id)
    LEFT JOIN endpoints USING (event_id)
    LEFT JOIN switches USING (event_id)
),
timed AS (
    SELECT
        *,
        start_timestamp IS NOT NULL AND (is_end IS NOT TRUE OR "timestamp" IS NULL) AS is_at_start,
        CASE WHEN is_at_start THEN start_timestamp ELSE "timestamp" END AS stored_time,
        CASE WHEN fills_day AND is_end THEN timezone(
            $time_zone::VARCHAR, date_trunc('day', timezone($time_zone::VARCHAR, stored_time)) + INTERVAL 1 DAY
        ) - INTERVAL 1 MICROSECOND ELSE stored_time END AS "time",
        CASE WHEN fills_day AND is_end THEN 999 WHEN is_at_start THEN start_timestamp_nanos ELSE timestamp_nanos END AS nanos,
        (starts AND ends AND NOT is_split OR is_unfinished AND NOT fills_day) IS TRUE AS is_instant,
        -- Where it stands in the order of its case. An instant is within all that it overlaps.
        CASE WHEN is_instant THEN 3 * end_rank + 1 WHEN is_end THEN 3 * end_rank + 2 ELSE 3 * start_rank END AS place
    FROM sides
),
-- Where more than the times decided that order, each place is moved a nanosecond past all
-- earlier ones. Instants that share a place get one time.
moved AS (
    SELECT
        *,
        greatest(moment, turn + max(moment - turn) OVER (
            PARTITION BY trace ORDER BY turn RANGE BETWEEN UNBOUNDED PRECEDING AND (NOT is_instant)::INTEGER PRECEDING
        )) AS written
    FROM (
        SELECT
            *,
            epoch_us("time")::HUGEINT * 1000 + coalesce(nanos, 0) AS moment,
            CASE WHEN place IS NOT NULL THEN dense_rank() OVER (PARTITION BY trace ORDER BY place) END AS turn
        FROM timed
    )
),
entries AS (
    SELECT
        trace,
        CASE WHEN $moves_times THEN (written % 1000 + 1000) % 1000 ELSE coalesce(nanos, 0) END::SMALLINT AS written_nanos,
        CASE
            WHEN $moves_times THEN (written - written_nanos) // 1000
            WHEN $is_timed THEN epoch_us("time")
            ELSE sort_key
        END::BIGINT AS micros,
        event_id, is_end, activity, thread, attributes,
        CASE
            WHEN NOT is_end THEN 'start'
            WHEN is_split OR coalesce(word, '') IN ('complete', 'completed', 'end', '') THEN 'complete'
            -- A state of running that started nothing may not share the id of its suspension.
            WHEN $has_switches AND instance_id IS NULL
                AND word IN (SELECT word FROM ({{include variants/transitions}}) WHERE is_state) THEN 'resume'
            ELSE lifecycle
        END AS transition
    FROM moved
    UNION ALL BY NAME
    -- A trace opens before all times, and closes after them.
    SELECT trace, -9223372036854775808 AS micros, head AS attributes FROM traces
    UNION ALL BY NAME
    SELECT trace, '</trace>' AS attributes FROM traces
)
-- The lines are long, and so are put together after the sort.
SELECT
    CASE WHEN event_id IS NULL THEN concat(attributes, chr(10)) ELSE concat(
        '<event><string key="concept:name" value="', activity,
        '"/><string key="lifecycle:transition" value="', transition, '"/>',
        xes_attribute('string', 'concept:instance', thread),
        CASE WHEN $is_timed THEN concat(
            strftime(make_timestamp(micros), '<date key="time:timestamp" value="%Y-%m-%dT%H:%M:%S.%f'),
            CASE WHEN written_nanos <> 0 THEN lpad(written_nanos::VARCHAR, 3, '0') END
        ) END,
        CASE WHEN $is_timed THEN '+00:00"/>' END,
        attributes, '</event>', chr(10)
    ) END AS line
FROM (FROM entries ORDER BY trace, micros NULLS LAST, written_nanos, event_id, is_end)
