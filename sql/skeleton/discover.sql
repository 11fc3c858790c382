-- The log skeleton (Verbeek, Definition 3): the rows of both its tables, in one pass over the log.
-- There may be millions of rules, so a `rule` is one number. Its digits, to the base of the alphabet's
-- size, are the places of its relation, equivalence first, its source and its target.
--
-- Reads `alphabet`, and what begin.sql makes.
WITH
instances AS ({{include skeleton/instances}}),
presence AS ({{include skeleton/presence}}),
base AS (SELECT count(*)::INTEGER AS base FROM alphabet),
rules AS MATERIALIZED (
    SELECT (enum_code(relation::ENUM ({{relations}})) * base + source_id - 1) * base + target_id - 1 AS rule, confidence
    FROM ({{include skeleton/rules}}), base
),
equivalent AS (SELECT rule // base + 1 AS source_id, rule % base + 1 AS target_id FROM rules, base WHERE rule < base * base),
-- The smallest name in each connected component of the equivalence, which noise makes intransitive.
classes AS (
    WITH RECURSIVE reached (origin, activity_id) AS (
        -- Only a name that is smaller than all its neighbours can be the smallest.
        SELECT source_id, source_id FROM equivalent GROUP BY source_id HAVING source_id < min(target_id)
        UNION
        SELECT origin, target_id FROM reached JOIN equivalent ON source_id = activity_id
    )
    SELECT reached.activity_id, min(activity) AS representative
    FROM reached JOIN alphabet ON alphabet.activity_id = origin
    GROUP BY ALL
),
histogram AS (
    SELECT activity_id, occurrences, sum(case_count)::BIGINT AS cases
    FROM presence JOIN kept_orders USING (order_id)
    GROUP BY activity_id, occurrences
),
tails AS (
    SELECT
        *,
        (SELECT sum(case_count)::BIGINT FROM kept_orders) AS all_cases,
        sum(cases) OVER (PARTITION BY activity_id)::BIGINT AS holding,
        sum(cases) OVER (PARTITION BY activity_id ORDER BY occurrences DESC)::BIGINT AS at_least
    FROM histogram
),
counts AS (
    SELECT
        activity_id,
        sum(occurrences * cases)::BIGINT AS total,
        holding AS case_count,
        CASE WHEN holding = all_cases THEN min(occurrences) ELSE 0 END AS min_per_case,
        max(occurrences) AS max_per_case,
        coalesce(
            max(occurrences) FILTER (all_cases - at_least <= options.noise * all_cases), 0
        ) AS min_allowed,
        -- A share of the cases that hold the activity, or noise would forbid every rare one.
        max(occurrences) FILTER (at_least > options.noise * holding) AS max_allowed
    FROM tails, options
    GROUP BY activity_id, holding, all_cases
),
-- The three counting relations, and the bounds that a check applies.
activities AS (
    SELECT
        activity, total, case_count, min_per_case, max_per_case,
        -- They can cross once noise reaches a half.
        least(min_allowed, max_allowed) AS min_allowed,
        max_allowed,
        coalesce(classes.representative, activity) AS representative
    FROM counts
    JOIN alphabet USING (activity_id)
    LEFT JOIN classes USING (activity_id)
)
FROM activities UNION ALL BY NAME FROM rules
