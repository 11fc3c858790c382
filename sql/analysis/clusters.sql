-- One row per cluster, with its size and its most telling patterns.
WITH
sizes AS (
    SELECT
        cluster_id,
        count(*) AS case_count,
        count(DISTINCT variant_id) AS variant_count,
        median(duration_seconds) FILTER (case_id NOT IN (FROM open_case_ids)) AS median_seconds
    FROM variant_clusters JOIN (SELECT case_id, variant_id, duration_seconds FROM cases) USING (variant_id)
    GROUP BY cluster_id
),
described AS (
    SELECT cluster_id, list((share_inside, share_outside, pattern) ORDER BY "position") AS patterns
    FROM cluster_patterns JOIN patterns USING (pattern_id)
    GROUP BY cluster_id
)
SELECT sizes.*, coalesce(described.patterns, []) AS patterns
FROM sizes LEFT JOIN described USING (cluster_id)
ORDER BY cluster_id
