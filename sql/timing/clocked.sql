-- Each of the `spans` (start_time, end_time, clock, and any other columns) with its `clock_seconds`:
-- the working time from its start to its end if its clock is 'working', and otherwise all that time.
--
-- Also reads `infixdb_working_time`.
SELECT
    spans.*,
    CASE
        WHEN spans.clock <> 'working' OR spans.start_time IS NULL OR spans.end_time IS NULL
            THEN epoch_us(spans.end_time) - epoch_us(spans.start_time)
        WHEN at_start.day IS NULL OR at_end.day IS NULL THEN error(concat(
            'OptionError: The log has no calendar for the time from ', spans.start_time, ' to ', spans.end_time,
            '. `infixdb calendar` makes one, from 5 years before the log to 25 years after it.'
        ))
        ELSE at_end.worked_before + at_end.is_work::INTEGER * (epoch_us(spans.end_time) - at_end.since)
            - at_start.worked_before - at_start.is_work::INTEGER * (epoch_us(spans.start_time) - at_start.since)
    END / 1e6 AS clock_seconds
FROM spans
LEFT JOIN infixdb_working_time AS at_start
    ON at_start.day = CASE WHEN spans.clock = 'working' THEN floor(epoch(spans.start_time) / 86400)::INTEGER END
    AND epoch_us(spans.start_time) BETWEEN at_start.since AND at_start.until - 1
LEFT JOIN infixdb_working_time AS at_end
    ON at_end.day = CASE WHEN spans.clock = 'working' THEN floor(epoch(spans.end_time) / 86400)::INTEGER END
    AND epoch_us(spans.end_time) BETWEEN at_end.since AND at_end.until - 1
