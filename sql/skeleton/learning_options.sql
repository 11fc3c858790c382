-- The options, if a skeleton can be learnt with them from this log, and otherwise an error that
-- names the first mistake. A log that is only checked may lack any activity.
--
-- Reads the stages of options.sql.
WITH RECURSIVE
-- Round n has the first n splitters applied.
split_names (round, name) AS (
    SELECT 0, activity FROM spellings
    UNION ALL
    SELECT
        round + 1,
        name || unnest(CASE WHEN name = asked.split[round + 1][1] THEN ['.0', '.1'] ELSE [''] END)
    FROM split_names, asked
    WHERE round < len(asked.split)
),
originals AS (SELECT coalesce(list(original), []) AS originals FROM spellings),
-- Each use of names, in the order of their effect, with the names that exist by then.
uses (place, option, names, known) AS (
    SELECT -2, 'required', asked.required, originals FROM asked, originals
    UNION ALL
    SELECT -1, 'forbidden', asked.forbidden, originals FROM asked, originals
    UNION ALL
    SELECT
        round,
        CASE WHEN round < len(asked.split) THEN 'split' ELSE 'boundary' END,
        coalesce(asked.split[round + 1], asked.boundary),
        CASE WHEN round < len(asked.split) THEN known ELSE list_distinct(known || originals) END
    FROM (SELECT round, list(name) AS known FROM split_names GROUP BY round), asked, originals
),
unknown AS (
    SELECT place, option, name, list_sort(known, 'ASC') AS known
    FROM (SELECT place, option, unnest(names) COLLATE C AS name, known FROM uses)
    WHERE list_contains(known, name) IS NOT true
),
hinted AS (
    SELECT
        *,
        list_transform(
            known, lambda other: jaro_winkler_similarity(lower(name), lower(other))
        ) AS likeness,
        CASE
            WHEN list_max(likeness) >= 0.75
                THEN format('Did you mean ''{}''?', known[list_position(likeness, list_max(likeness))])
            ELSE concat(
                'There are: ''', array_to_string(known[:12], ''', '''), '''',
                CASE WHEN len(known) > 12 THEN format(' and {:,} more', len(known) - 12) END, '.'
            )
        END AS hint
    FROM unknown
),
first_mistake AS (
    SELECT
        min_by(concat(option, ': there is no activity ''', name, '''. ', hint), (place, name))
            AS mistake
    FROM hinted
)
SELECT asked.*
FROM asked, first_mistake
WHERE CASE
    WHEN mistake IS NOT NULL THEN error('OptionError: ' || mistake)
    WHEN len(asked.required || asked.forbidden) > 0 AND NOT EXISTS (FROM kept_orders) THEN error(
        'OptionError: No case is left to learn from. Require or forbid fewer activities.'
    )
    ELSE true
END
