-- The cases with times. `age` is how long each has been running, and `room` how long it could have.
-- Some open cases never end, so in `seconds` they count as no older than nearly all closed ones.
-- Its days, and the `week` with its fraction in which it started, are local.
--
-- A log of the cases that have ended lacks the slow ones among the recent. So a case is recent if it has
-- less room than a tenth of the cases need, in the earlier or in the later half of the log.
CREATE TEMP TABLE dated_cases AS
WITH
now AS (SELECT coalesce($now::TIMESTAMPTZ, max(end_time)) AS now FROM cases),
aged AS MATERIALIZED (
    SELECT
        case_id, order_id, variant_id, start_time, is_open,
        CASE WHEN is_open THEN now ELSE end_time END AS end_time,
        (epoch_us(now) - epoch_us(start_time)) / 1e6 AS room,
        CASE WHEN is_open THEN room ELSE duration_seconds END AS age
    FROM (
        SELECT
            case_id, order_id, variant_id, start_time, end_time, duration_seconds,
            case_id COLLATE C IN (SELECT case_id FROM open_case_ids) AS is_open
        FROM cases
        WHERE start_time IS NOT NULL
    ), now
),
capped AS NOT MATERIALIZED (
    SELECT *, CASE WHEN is_open THEN least(age, (SELECT quantile_disc(age, 0.99) FROM aged WHERE NOT is_open)) ELSE age END AS seconds
    FROM aged
),
halves AS (SELECT quantile_disc(seconds, 0.9) AS needed FROM capped GROUP BY room < (SELECT median(room) FROM aged))
SELECT
    capped.* EXCLUDE (end_time),
    timezone($zone::VARCHAR, start_time)::DATE AS first_day,
    timezone($zone::VARCHAR, end_time)::DATE AS last_day,
    epoch(timezone($zone::VARCHAR, start_time)) / (7 * 86400) AS week,
    room < (SELECT max(needed) FROM halves) AS is_recent
FROM capped
