-- A rule as a test: each row is a case that was screened too late.
SELECT case_id, seconds / 86400 AS days
FROM time_between('Submit', 'Screen', source := '{{ ref("stg_events").render() }}')
WHERE days > {{ var("screening_days", 7) }}
