-- The time from the end of an instance of a source activity to the start of the first other
-- instance of a target activity that does not precede it: 0 if they overlap, NULL if there is none.
-- One row per pair and case with the source or, with `takes_every`, per instance of the source.
--
-- Reads `instances` (case_key, case_id, position, activity, start_time, end_time, start_rank,
-- end_rank) and `activity_pairs` (pair_id, source, target, takes_every). Names must compare exactly.
-- Rows with one pair_id stand for any of their sources, and any of their targets.
WITH
sources AS (
    SELECT pair.pair_id, case_key, case_id, "position", start_rank AS rank, epoch_us(end_time) AS ended
    FROM instances JOIN (SELECT DISTINCT pair_id, source, takes_every FROM activity_pairs) AS pair ON pair.source = activity
    QUALIFY pair.takes_every OR row_number() OVER (
        PARTITION BY pair.pair_id, case_key ORDER BY start_rank ASC, start_time ASC, "position" ASC
    ) = 1
),
targets AS NOT MATERIALIZED (
    SELECT
        pair.pair_id, case_key, "position" AS target_position, end_rank AS rank,
        epoch_us(start_time) AS target_start
    FROM instances JOIN (SELECT DISTINCT pair_id, target FROM activity_pairs) AS pair ON pair.target = activity
),
-- A source that is also a target does not reach itself.
successors AS (
    SELECT
        pair_id, case_key, target_position AS "position",
        min(target_start) OVER (
            PARTITION BY pair_id, case_key ORDER BY target_position DESC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) AS next_start
    FROM targets
    WHERE pair_id IN (SELECT one.pair_id FROM activity_pairs AS one JOIN activity_pairs AS other
        ON one.pair_id = other.pair_id AND one.source = other.target)
),
-- Going back through a case, each source has passed just the targets that do not precede it.
reached AS (
    SELECT
        pair_id, case_key, case_id, "position", ended,
        CASE
            WHEN min(target_position) OVER passed = "position" THEN next_start
            ELSE min(target_start) OVER passed
        END AS arrived
    FROM (FROM sources LEFT JOIN successors USING (pair_id, case_key, "position") UNION ALL BY NAME FROM targets)
    WINDOW passed AS (
        PARTITION BY pair_id, case_key ORDER BY rank DESC, target_position ASC NULLS LAST
        ROWS UNBOUNDED PRECEDING
    )
    QUALIFY "position" IS NOT NULL
),
clamped AS (SELECT *, CASE WHEN arrived < ended THEN ended ELSE arrived END AS stopped FROM reached)
SELECT
    pair_id, case_key, case_id, "position",
    make_timestamptz(ended) AS start_time,
    make_timestamptz(stopped) AS end_time,
    (stopped - ended) / 1e6 AS seconds
FROM clamped
