-- Stores the `weekly_hours` as working time, from the start of $first_year to the end of $last_year.
INSERT INTO infixdb_working_time
WITH horizons AS (
    SELECT
        0 AS schedule,
        make_date($first_year, 1, 1) - DATE '1970-01-01' AS first_day,
        make_date($last_year, 12, 31) - DATE '1970-01-01' AS last_day
)
SELECT day, since, until, is_work, worked_before FROM ({{include timing/stretches}}) ORDER BY since
