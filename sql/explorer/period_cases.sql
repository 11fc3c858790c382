-- The cases that a `$figure` of `periods` counts, in the period that begins on the $day.
SELECT case_id
FROM (
    SELECT
        case_id, case_id IN (FROM open_case_ids) AS is_open,
        date_trunc($every, timezone($zone, start_time)) AS "first",
        date_trunc($every, timezone($zone, CASE WHEN case_id IN (FROM open_case_ids) THEN $now::TIMESTAMPTZ ELSE end_time END)) AS "last"
    FROM (SELECT case_id, start_time, end_time FROM cases)
)
WHERE CASE $figure
    WHEN 'started' THEN "first" = $day::DATE
    WHEN 'ended' THEN "last" = $day::DATE AND NOT is_open
    ELSE $day::DATE BETWEEN "first" AND "last"
END
