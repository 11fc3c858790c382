-- The time from the end of an instance of a source activity to the start of the first other
-- instance of a target activity that does not precede it: 0 if they overlap, NULL if there is none.
-- One row per pair and case with the source or, with `takes_every`, per instance of the source.
--
-- Reads `instances` (case_key, case_id, position, activity, start_time, end_time, start_rank,
-- end_rank) and `activity_pairs` (pair_id, source, target, takes_every). Names must compare exactly.
WITH
sources AS (
    SELECT
        pair.pair_id, case_key, case_id, "position", start_rank AS rank, epoch_us(end_time) AS ended,
        pair.source = pair.target AS is_own_target,
        lead(epoch_us(start_time)) OVER in_case AS next_start
    FROM instances JOIN activity_pairs AS pair ON pair.source = activity
    WINDOW in_case AS (PARTITION BY pair.pair_id, case_key ORDER BY "position" ASC)
    QUALIFY pair.takes_every OR row_number() OVER in_case = 1
),
targets AS (
    SELECT
        pair.pair_id, case_key, "position" AS target_position, end_rank AS rank,
        epoch_us(start_time) AS target_start
    FROM instances JOIN activity_pairs AS pair ON pair.target = activity
),
-- Going back through a case, each source has passed just the targets that do not precede it.
reached AS (
    SELECT
        pair_id, case_key, case_id, "position", ended,
        CASE
            WHEN is_own_target AND min(target_position) OVER passed = "position" THEN next_start
            ELSE min(target_start) OVER passed
        END AS arrived
    FROM (FROM sources UNION ALL BY NAME FROM targets)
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
