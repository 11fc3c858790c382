-- The `unsplit_traces`, with each a that is split over b renamed to a.1 after some b, and else to a.0.
--
-- Also reads `options`. Round n has the first n splitters applied.
WITH RECURSIVE rounds AS (
    SELECT 0 AS round, * FROM unsplit_traces
    UNION ALL
    SELECT rounds.* REPLACE (
        round + 1 AS round,
        CASE
            WHEN activity <> options.split[round + 1][1] THEN activity
            WHEN start_rank > min(end_rank) FILTER (activity = options.split[round + 1][2])
                OVER (PARTITION BY order_id) THEN activity || '.1'
            ELSE activity || '.0'
        END AS activity
    )
    FROM rounds, options
    WHERE round < len(options.split)
)
SELECT * EXCLUDE (round) FROM rounds WHERE round = (SELECT len(options.split) FROM options)
