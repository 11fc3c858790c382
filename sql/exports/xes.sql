-- Some traces of an XES file, a line per event, such that loading it gives the same order again.
-- Reads events, activity_instances and cases.
CREATE OR REPLACE TEMP MACRO xml_text(text) AS
    CASE WHEN regexp_matches(text, '[&<>"\t\n\r]') THEN
        text.replace('&', '&amp;').replace('<', '&lt;').replace('>', '&gt;').replace('"', '&quot;')
            .replace(chr(9), '&#9;').replace(chr(10), '&#10;').replace(chr(13), '&#13;')
    ELSE text END;

-- NULL if there is no value, so that concat leaves it out.
CREATE OR REPLACE TEMP MACRO xes_attribute(tag, name, text) AS
    '<' || tag || ' key="' || xml_text(name) || '" value="' || xml_text(text) || '"/>';

CREATE OR REPLACE TEMP MACRO xes_date(moment, nanos := 0) AS concat(
    strftime(moment, '%Y-%m-%dT%H:%M:%S.%f'),
    CASE WHEN nanos <> 0 THEN lpad(nanos::VARCHAR, 3, '0') END
).nullif('') || '+00:00';

CREATE OR REPLACE TEMP MACRO xes_float(number) AS
    CASE WHEN isnan(number) THEN 'NaN' ELSE replace(number::VARCHAR, 'inf', 'INF') END;

WITH
cases AS MATERIALIZED (FROM cases LIMIT $case_count OFFSET $cases_before),
events AS NOT MATERIALIZED (FROM events WHERE $is_whole OR case_id IN (SELECT case_id FROM cases)),
activity_instances AS NOT MATERIALIZED (
    FROM activity_instances WHERE $is_whole OR case_id IN (SELECT case_id FROM cases)
),
-- The events that start or end an instance. One row of the source can be both.
endpoints AS (
    SELECT
        CASE WHEN is_end THEN end_event_id ELSE start_event_id END AS event_id,
        instance_id,
        is_end,
        start_rank,
        start_event_id = end_event_id AS is_one_row
    FROM activity_instances, (VALUES (false), (true)) AS sides (is_end)
),
-- A suspend or resume needs the id of its instance in order to load back.
switches AS ({{include variants/switches}}),
moments AS (
    SELECT
        event_id,
        case_id,
        instance_id,
        is_end,
        is_one_row,
        start_rank,
        CASE
            -- A bare date among times of day lasts that day, or it would come before them.
            WHEN is_date_only AND is_end THEN epoch_us(timezone(
                $time_zone::VARCHAR,
                timezone($time_zone::VARCHAR, coalesce("timestamp", start_timestamp)) + INTERVAL 1 DAY
            ))::HUGEINT * 1000 - 1000
            WHEN start_timestamp IS NOT NULL AND (NOT is_end OR "timestamp" IS NULL)
                THEN epoch_us(start_timestamp)::HUGEINT * 1000 + coalesce(start_timestamp_nanos, 0)
            WHEN $is_timed
                THEN epoch_us("timestamp")::HUGEINT * 1000 + coalesce(timestamp_nanos, 0)
            ELSE sort_key
        END AS moment,
        min(moment) OVER instance = max(moment) OVER instance AS is_instant
    FROM (
        SELECT
            event_id, case_id, sort_key, is_date_only,
            start_timestamp, start_timestamp_nanos, "timestamp", timestamp_nanos
        FROM events
    )
    LEFT JOIN endpoints USING (event_id)
    WINDOW instance AS (PARTITION BY coalesce(instance_id, -event_id))
),
-- Where the log's settings decided between equal times, those get different turns.
turns AS (
    SELECT
        *,
        dense_rank() OVER (
            PARTITION BY case_id
            ORDER BY
                moment,
                CASE
                    WHEN instance_id IS NULL THEN 0
                    WHEN $breaks_ties THEN
                        CASE WHEN is_instant THEN start_rank WHEN is_end THEN 0 END
                    WHEN $is_strict THEN CASE WHEN is_instant THEN 1 WHEN is_end THEN 2 ELSE 0 END
                    ELSE 0
                END NULLS LAST
        ) AS turn
    FROM moments
    WHERE NOT coalesce(is_one_row AND is_instant AND NOT is_end, false)
),
-- Each turn is at least a nanosecond after the one before.
placed AS (
    SELECT
        *,
        turn + max(moment - turn) OVER (PARTITION BY case_id ORDER BY turn) AS written,
        (written % 1000 + 1000) % 1000 AS nanos
    FROM turns
),
traces AS MATERIALIZED (
    SELECT
        case_id,
        row_number() OVER () AS number,
        concat(
            '<trace>', xes_attribute('string', 'concept:name', case_id), {{case_attributes}} chr(10)
        ) AS head
    FROM cases
),
lines AS (
    SELECT number, 0 AS turn, NULL AS event_id, NULL AS is_end, head AS line FROM traces
    UNION ALL
    SELECT
        traces.number,
        placed.turn,
        placed.event_id,
        placed.is_end,
        concat(
            '<event>',
            xes_attribute('string', 'concept:name', events.activity),
            xes_attribute('string', 'lifecycle:transition', CASE
                WHEN NOT placed.is_end THEN 'start'
                WHEN lower(trim(coalesce(events.lifecycle, ''))) IN ('complete', 'completed', 'end', '')
                    THEN 'complete'
                -- A state of running that started nothing may not share the id of its suspension.
                WHEN lower(trim(events.lifecycle)) IN (
                    SELECT word FROM ({{include variants/transitions}}) WHERE is_state
                ) AND placed.instance_id IS NULL THEN 'resume'
                ELSE events.lifecycle
            END),
            xes_attribute(
                'string', 'concept:instance', coalesce(placed.instance_id, switches.instance_id)::VARCHAR
            ),
            CASE WHEN $is_timed THEN xes_attribute('date', 'time:timestamp', xes_date(
                make_timestamp(((placed.written - placed.nanos) // 1000)::BIGINT),
                nanos := placed.nanos
            )) END,
            CASE WHEN $keeps_order THEN
                xes_attribute('int', 'infixdb:order', events.sort_key::VARCHAR)
            END,
            xes_attribute('string', 'infixdb:source_instance', events.lifecycle_instance),
            {{event_attributes}}
            '</event>',
            chr(10)
        )
    FROM placed
    JOIN events ON events.event_id = placed.event_id
    LEFT JOIN switches ON switches.event_id = placed.event_id
    JOIN traces ON traces.case_id = placed.case_id
    UNION ALL
    SELECT number, NULL, NULL, NULL, '</trace>' || chr(10) FROM traces
)
SELECT line FROM lines ORDER BY number, turn NULLS LAST, event_id, is_end
