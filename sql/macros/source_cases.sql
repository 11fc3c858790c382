-- The cases of a user's table or view. Those with one signature share an `order_id`, and the first of
-- them has the `activities` and `moments` of signatures.sql. `start_times` are in the same places.
--
-- Reads the inputs of source_rows.sql.
WITH
source_rows AS MATERIALIZED ({{include macros/source_rows}}),
-- Activities are told apart by their exact text, and sorted by number, which is cheaper.
codes AS MATERIALIZED (
    SELECT activity, row_number() OVER (ORDER BY activity ASC)::INTEGER AS code FROM (SELECT DISTINCT activity FROM source_rows)
),
-- The rows have no ids, so their start times travel in that place.
clocked_events AS NOT MATERIALIZED (
    SELECT case_key, start_time AS event_id, code AS activity, false AS kind, started, ended, NULL::BIGINT[] AS marks
    FROM source_rows JOIN codes USING (activity)
),
signed AS MATERIALIZED ({{include variants/signatures}}),
first_cases AS (
    SELECT signature, min(case_key) AS first_case, row_number() OVER ()::INTEGER AS order_id FROM signed GROUP BY signature
)
SELECT
    cast_to_type(case_key, (SELECT case_id FROM (SELECT *, '' AS case_id FROM source_table) LIMIT 0)) AS case_id,
    order_id,
    event_ids AS start_times,
    CASE WHEN case_key = first_case THEN list_select((SELECT list(activity ORDER BY code ASC) FROM codes), activities) END AS activities,
    CASE WHEN case_key = first_case THEN moments END AS moments
FROM signed JOIN first_cases USING (signature)
