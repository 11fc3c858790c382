-- The case of each of source_traces, from its `name`. Exports overlap, so the n-th trace of a name
-- in one file is the n-th in another. Any other trace without a name of its own gets its number
-- after a mark, which is longer than any run of # in a name, so that the new id cannot be taken.
CREATE TEMP TABLE source_trace_ids AS
WITH
-- Without times, only the activities can show that two traces are one case: one goes on from the other.
untimed_traces AS (
    SELECT trace, string_agg({{activity}} || chr(0), '' ORDER BY number) AS activities
    FROM source_rows
    WHERE {{compares_activities}}
    GROUP BY trace
),
names AS (
    SELECT number AS trace, file, {{name}} AS name FROM source_traces
),
-- Nearly all traces have a name of their own, and are spared the windows below.
unique_names AS (
    SELECT min(trace) AS trace, name FROM names GROUP BY name HAVING count(name) = 1
),
named AS (
    SELECT
        trace,
        name,
        row_number() OVER (PARTITION BY name, file ORDER BY trace) AS copy,
        coalesce(activities, '') AS activities
    FROM names ANTI JOIN unique_names USING (trace) LEFT JOIN untimed_traces USING (trace)
),
compared AS (
    SELECT
        *,
        name IS NULL OR NOT starts_with(
            arg_max(activities, (length(activities), -trace)) OVER (PARTITION BY name, copy), activities
        ) AS stands_alone
    FROM named
),
mark AS (
    SELECT repeat('#', coalesce(max(length(regexp_extract(name, '(#*)\d+$', 1))), 0) + 1) AS mark
    FROM names
    WHERE contains(name, '#')
)
SELECT
    trace,
    name,
    if(stands_alone, trace, min(trace) OVER (PARTITION BY name, copy, stands_alone)) AS first_trace,
    CASE
        WHEN name NOTNULL AND first_trace = min(trace) OVER (PARTITION BY name) THEN name
        ELSE concat(name, mark, first_trace)
    END AS case_id
FROM compared, mark
UNION ALL
SELECT trace, name, trace, name FROM unique_names;

SELECT
    count(*) FILTER (name IS NULL) AS unnamed,
    count(*) FILTER (name <> case_id) AS repeated,
    arg_min(case_id, trace) FILTER (name <> case_id) AS example
FROM source_trace_ids;
