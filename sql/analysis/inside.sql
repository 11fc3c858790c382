-- The median duration of an occurrence of some patterns, as in pattern_timings. It is taken from
-- at most $most cases per pattern, which bounds the costly part in a log of any size.
WITH
matches AS (FROM pattern_matches WHERE list_contains($pattern_ids::INTEGER[], pattern_id)),
timed_cases AS MATERIALIZED (
    SELECT pattern_id, unnest(min_by(case_id, hash(case_id), $most)) AS case_id
    FROM (SELECT DISTINCT pattern_id, variant_id FROM matches)
    JOIN (SELECT case_id, variant_id FROM cases WHERE start_time IS NOT NULL) USING (variant_id)
    GROUP BY pattern_id
),
timed AS MATERIALIZED (
    FROM timed_cases JOIN (SELECT case_id, variant_id, order_id FROM cases) USING (case_id)
),
chosen AS MATERIALIZED (FROM matches SEMI JOIN timed USING (pattern_id, variant_id)),
durations AS (
    SELECT pattern_id, (epoch_us(max(end_time)) - epoch_us(min(start_time))) / 1e6 AS seconds
    FROM ({{include mining/matched_leaves}})
    JOIN timed USING (pattern_id, variant_id)
    JOIN order_instances USING (order_id, node_id)
    JOIN activity_instances USING (case_id, "position")
    GROUP BY pattern_id, case_id, occurrence
)
SELECT pattern_id, median(seconds) AS inside_seconds FROM durations GROUP BY pattern_id
