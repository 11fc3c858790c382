-- A trace without a name, or with that of an earlier one, gets its number after a mark. The mark
-- is longer than any run of # in a name, so the new id cannot be taken.
CREATE TEMP TABLE source_trace_ids AS
WITH named AS (
    SELECT number AS trace, {{name}} AS name FROM source_traces
),
mark AS (
    SELECT repeat('#', coalesce(max(length(regexp_extract(name, '(#*)\d+$', 1))), 0) + 1) AS mark
    FROM named
    WHERE contains(name, '#')
)
SELECT
    trace,
    name,
    CASE
        WHEN name IS NOT NULL AND trace = min(trace) OVER (PARTITION BY name) THEN name
        ELSE concat(name, mark, trace)
    END AS case_id
FROM named, mark;

SELECT
    count(*) FILTER (name IS NULL) AS unnamed,
    count(*) FILTER (name <> case_id) AS repeated,
    arg_min(case_id, trace) FILTER (name <> case_id) AS example
FROM source_trace_ids;
