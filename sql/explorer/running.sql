-- The open cases at the log's last time, $now, those at risk first. The risk is a `deadline` that a case
-- will probably miss, or else to be `slow`: to take longer than the share $usual of the closed cases.
--
-- Reads `cases`, `open_case_ids`, `predictions` and the tables of a check.
WITH
running AS (
    SELECT case_id, epoch($now::TIMESTAMPTZ) - epoch(start_time) AS age_seconds, epoch($now::TIMESTAMPTZ) - epoch(end_time) AS silent_seconds
    FROM cases SEMI JOIN open_case_ids USING (case_id)
),
usual AS (SELECT quantile_cont(duration_seconds, $usual) AS usual_seconds FROM cases ANTI JOIN open_case_ids USING (case_id)),
deadlines AS (
    SELECT case_id, rule, due_time, miss_chance, reason AS miss_reason
    FROM case_findings JOIN checked_rules USING (rule_id) LEFT JOIN infixdb_miss_chances USING (case_id, rule)
    WHERE state = 'due' AND due_time NOTNULL
    QUALIFY row_number() OVER (PARTITION BY case_id ORDER BY miss_chance DESC NULLS LAST, due_time, rule) = 1
)
SELECT
    *,
    age_seconds + coalesce(remaining_seconds, 0) AS total_seconds,
    CASE WHEN miss_chance >= 0.5 THEN 'deadline' WHEN total_seconds > usual_seconds AND remaining_seconds IS DISTINCT FROM 0 THEN 'slow' END AS risk
FROM running LEFT JOIN predictions USING (case_id) LEFT JOIN deadlines USING (case_id), usual
ORDER BY risk NULLS LAST, miss_chance DESC NULLS LAST, due_time NULLS LAST, total_seconds DESC NULLS LAST, case_id
