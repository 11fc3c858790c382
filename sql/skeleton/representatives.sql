-- The smallest name in each connected component of the equivalence, which noise makes intransitive.
WITH RECURSIVE
equivalent AS (SELECT source, target FROM rules WHERE relation = 'equivalence'),
reached (origin, activity) AS (
    -- Only a name that is smaller than all its neighbours can be the smallest.
    SELECT source, source FROM equivalent GROUP BY source HAVING source < min(target)
    UNION
    SELECT origin, target FROM reached JOIN equivalent ON source = activity
)
SELECT activity, min(origin) AS representative FROM reached GROUP BY activity
