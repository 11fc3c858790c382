-- The options, if a skeleton can be learnt with them from this log, and otherwise an error that
-- names the first mistake. A log that is only checked may lack any activity.
--
-- Reads the stages of options.sql.
/* with required, forbidden, split, boundary, closed_only */
WITH
log_names AS (
    SELECT coalesce(list(original), []) AS originals, coalesce(list(activity), []) AS spelled
    FROM spellings
),
-- Each use of names, in the order of their effect: the two filters, each splitter, the boundary.
uses AS (
    SELECT
        unnest(range(-2, len(asked.split) + 1)) AS place,
        unnest(
            ['required', 'forbidden'] || repeat(['split'], len(asked.split)) || ['boundary']
        ) AS option,
        unnest([asked.required, asked.forbidden] || asked.split || [asked.boundary]) AS names,
        asked.split AS splitters,
        log_names.*
    FROM asked, log_names
),
-- A splitter takes the name of its activity away, and gives two new ones.
scopes AS (
    SELECT
        place,
        option,
        unnest(names) COLLATE C AS name,
        list_reduce(
            splitters[:place],
            lambda so_far, pair: list_filter(so_far, lambda other: other COLLATE C <> pair[1])
                || [pair[1] || '.0', pair[1] || '.1'],
            spelled
        ) AS split_names,
        CASE option
            WHEN 'split' THEN split_names
            WHEN 'boundary' THEN list_distinct(split_names || originals)
            ELSE originals
        END AS in_scope
    FROM uses
),
unknown AS (
    SELECT place, option, name, list_sort(in_scope, 'ASC') AS known
    FROM scopes
    WHERE list_contains(in_scope, name) IS NOT true
),
hinted AS (
    SELECT
        *,
        list_transform(
            known, lambda other: jaro_winkler_similarity(lower(name), lower(other))
        ) AS likeness,
        CASE
            WHEN list_max(likeness) >= 0.75 THEN concat(
                'Did you mean ''', known[list_position(likeness, list_max(likeness))], '''?'
            )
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
/* end */
SELECT asked.*
FROM asked
/* with required, forbidden, split, boundary, closed_only */
CROSS JOIN first_mistake
WHERE CASE
    WHEN mistake IS NOT NULL THEN error('OptionError: ' || mistake)
    WHEN asked.closed_only AND NOT EXISTS (FROM counted_orders) THEN error(
        'OptionError: No case is closed. Leave out closed_only, or `derive` with another end_activity.'
    )
    WHEN len(asked.required || asked.forbidden) > 0 AND NOT EXISTS (FROM kept_orders) THEN error(
        'OptionError: No case is left to learn from. Require or forbid fewer activities.'
    )
    ELSE true
END
/* end */
