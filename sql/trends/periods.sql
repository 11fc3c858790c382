-- The rows of `periods`.
--
-- Reads `dated_cases`.
WITH
spans AS NOT MATERIALIZED (
    SELECT date_trunc($every, first_day) AS "first", date_trunc($every, last_day) AS "last", age AS seconds, is_open, is_recent FROM dated_cases
),
-- At equal durations, cases end before open ones are lost from sight.
risks AS (
    SELECT "first", seconds, is_open, row_number() OVER (PARTITION BY "first" ORDER BY seconds DESC, is_open DESC) AS at_risk
    FROM spans
),
-- While none is open, the cases at risk say how many survive. Each open one adds its weight to the rest.
survivals AS (
    SELECT
        *,
        (at_risk - 1) / count(*) OVER (PARTITION BY "first")
            * product(CASE WHEN is_open THEN at_risk / greatest(at_risk - 1, 1) ELSE 1 END)
                OVER (PARTITION BY "first" ORDER BY at_risk DESC ROWS UNBOUNDED PRECEDING) AS survival
    FROM risks
),
-- Where exactly half survive, the median lies between two durations.
medians AS (
    SELECT "first" AS period, min(seconds) FILTER (survival < 0.5 + 1e-9) AS low, min(seconds) FILTER (survival < 0.5 - 1e-9) AS high
    FROM survivals
    WHERE NOT is_open
    GROUP BY period
),
starts AS (SELECT "first" AS period, count(*) AS started, bool_or(is_recent) AS is_recent FROM spans GROUP BY period),
ends AS (SELECT "last" AS period, count(*) AS ended FROM spans WHERE NOT is_open GROUP BY period),
calendar AS (SELECT unnest(generate_series(min("first"), max("last"), ('1 ' || $every)::INTERVAL)) AS period FROM spans)
SELECT
    timezone($zone::VARCHAR, period) AS period_start,
    coalesce(starts.started, 0) AS started,
    coalesce(ends.ended, 0) AS ended,
    (coalesce(sum(starts.started) OVER so_far, 0) - coalesce(sum(ends.ended) OVER so_far, 0) + coalesce(ends.ended, 0))::BIGINT AS active,
    (low + coalesce(high, low)) / 2 AS median_duration_seconds,
    coalesce(bool_or(starts.is_recent) OVER so_far, false) AS is_recent
FROM calendar LEFT JOIN starts USING (period) LEFT JOIN ends USING (period) LEFT JOIN medians USING (period)
WINDOW so_far AS (ORDER BY period ASC)
ORDER BY period ASC
