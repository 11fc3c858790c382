-- Each of the source's rows with the fixed columns of events, and the reason why it is bad, if it is.
CREATE TEMP VIEW source_checked AS
WITH
parsed AS (
    SELECT
        source_rows.*,
        {{last}} + number AS event_id,
        {{case}} AS case_id,
        {{activity}} AS activity,
        {{end_moment}} AS ended,
        {{start_moment}} AS written_start,
        {{lifecycle}} AS lifecycle,
        {{instance}} AS lifecycle_instance,
        ({{end_nanos}})::SMALLINT AS ended_nanos,
        ({{start_nanos}})::SMALLINT AS started_nanos
    FROM {{rows}}
),
settled AS (
    SELECT
        *,
        nullif(CASE WHEN ended NOTNULL THEN {{end_kind}} ELSE {{start_kind}} END = 'date', false)
            AS is_date_only,
        -- When summer time ends the clocks show some times twice, and a cast takes the later one.
        CASE WHEN ended < written_start AND is_date_only IS NULL AND {{start_kind}} = 'local'
            THEN (written_start::TIMESTAMP - INTERVAL 1 DAY)::TIMESTAMPTZ + INTERVAL 24 HOUR
        END AS at_previous_offset,
        if(at_previous_offset::TIMESTAMP = written_start::TIMESTAMP, at_previous_offset, written_start)
            AS started
    FROM parsed
)
SELECT
    *,
    CASE
        WHEN fault IS NOT NULL THEN fault
        WHEN case_id IS NULL THEN concat('it has no case', only_null_word([{{case_cells}}]))
        WHEN activity IS NULL
            THEN concat('it has no activity', only_null_word([{{activity_cells}}]))
        WHEN NOT {{has_place}} THEN 'it has no value to order it by'
        WHEN NOT {{is_timed}} THEN NULL
        WHEN ended IS NULL AND {{end_written}} IS NOT NULL
            THEN 'the time ''' || left({{end_written}}, 80) || ''' cannot be read'
        WHEN started IS NULL AND {{start_written}} IS NOT NULL
            THEN 'the start ''' || left({{start_written}}, 80) || ''' cannot be read'
        WHEN ended IS NULL AND started IS NULL THEN 'it has no time'
        WHEN is_date_only AND ended::DATE = started::DATE THEN NULL
        WHEN ended < started
            OR ended = started AND coalesce(ended_nanos, 0) < coalesce(started_nanos, 0)
            THEN 'it ends at ' || {{end_written}} || ', before it starts at ' || {{start_written}}
    END AS reason
FROM settled
