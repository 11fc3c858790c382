-- Gives each case of a batch its signature, in `signed_cases`. The first case with a new signature
-- represents all, and `representatives` has its events, each with the moments between which it lies.
CREATE OR REPLACE TEMP TABLE signed_cases AS
WITH clocked_events AS NOT MATERIALIZED (
    SELECT
        case_key, event_id, enum_code(activity) AS activity, started, ended,
        hash(lifecycle, is_date_only, has_end) AS kind,
        -- Every mark is sorted and ranked, so an event has only those that the log needs.
        CASE WHEN $has_bare_dates OR $has_threads OR $granularity::VARCHAR NOTNULL OR $breaks_ties AND $is_timed THEN list_concat(
            CASE WHEN $has_bare_dates THEN [
                day_start(started, $time_zone::VARCHAR),
                day_start(ended, $time_zone::VARCHAR),
                CASE WHEN started = day_start(started, $time_zone::VARCHAR) THEN 0 END
            ] END,
            CASE WHEN $has_threads THEN [-min(event_id) OVER (PARTITION BY case_key, activity, lifecycle_instance)] END,
            CASE WHEN $granularity::VARCHAR NOTNULL THEN [
                unit_start(started, $granularity::VARCHAR, $time_zone::VARCHAR),
                unit_start(ended, $granularity::VARCHAR, $time_zone::VARCHAR)
            ] END,
            CASE WHEN $breaks_ties THEN [sort_key] END
        ) END AS marks
    FROM ({{include variants/clocked_events}})
)
SELECT case_key, signature, event_ids, moments FROM ({{include variants/signatures}}) ORDER BY case_key;

CREATE OR REPLACE TEMP TABLE representatives AS
WITH
first_cases AS (SELECT min(case_key) AS case_key FROM signed_cases ANTI JOIN signatures USING (signature) GROUP BY signature),
places AS (
    SELECT unnest(event_ids) AS event_id, unnest(range(1, len(event_ids) + 1)) AS place
    FROM signed_cases SEMI JOIN first_cases USING (case_key)
),
placed AS (
    SELECT
        *,
        -- Where order_by says so, a bare date comes after some of its day's times.
        CASE WHEN $has_bare_dates AND $breaks_ties AND is_date_only AND started = ended THEN coalesce(
            max(ended) FILTER (is_date_only IS NULL)
                OVER (PARTITION BY case_key, day_start(ended, $time_zone::VARCHAR) ORDER BY sort_key),
            ended
        ) END AS sorted_moment
    FROM ({{include variants/clocked_events}}) JOIN places USING (event_id)
)
SELECT
    case_key << 32 | place AS event_key,
    case_key, activity, lifecycle, lifecycle_instance, sort_key, started, ended, has_end,
    -- Otherwise it may mean any moment of its day. The numbers that no nanosecond takes put it
    -- before all that happens at its midnight, and yet after the day before.
    coalesce(
        sorted_moment,
        CASE WHEN is_date_only AND started = day_start(started, $time_zone::VARCHAR) THEN started - 1 END,
        started
    ) AS start_moment,
    coalesce(
        sorted_moment,
        CASE WHEN is_date_only THEN day_start(ended, $time_zone::VARCHAR, days_later := 1) - 2 END,
        ended
    ) AS end_moment
FROM placed;
