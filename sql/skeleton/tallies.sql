-- Per source and target that some order holds together: how many cases do, and hold them equally often,
-- and how many instances of the source these cases have in all, followed by the target, and preceded by it.
-- An activity's tally with itself has its totals.
--
-- Reads `sources`: the instances to count, each with its activity's `occurrences` in the order, whether
-- it `is_first` of those, its case_count and a boundary_id. Also reads `presence`, and what sightings.sql does.
WITH
meetings AS NOT MATERIALIZED (
    SELECT
        order_id, case_count, is_first, boundary_id, start_rank, end_rank, target.first_end, target.last_start,
        sources.activity_id AS source_id,
        target.activity_id AS target_id,
        sources.occurrences = target.occurrences AS is_equal
    FROM sources JOIN presence AS target USING (order_id)
),
-- One sum over the many meetings is faster than five.
kinds AS (
    SELECT source_id, target_id, is_first, is_equal, is_followed, is_preceded, sum(case_count)::BIGINT AS cases
    FROM ({{include skeleton/sightings}})
    GROUP BY ALL
)
SELECT
    source_id, target_id,
    sum(cases * is_first::INTEGER)::BIGINT AS both_cases,
    sum(cases * (is_first AND is_equal)::INTEGER)::BIGINT AS equal_cases,
    sum(cases)::BIGINT AS accompanied,
    sum(cases * is_followed::INTEGER)::BIGINT AS followed,
    sum(cases * is_preceded::INTEGER)::BIGINT AS preceded
FROM kinds
GROUP BY source_id, target_id
