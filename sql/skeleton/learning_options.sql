-- The options, if a skeleton can be learnt with them from this log, and otherwise an error that
-- names the first mistake. A log that is only checked may lack any activity.
--
-- Reads the inputs of kept_orders.sql.
WITH
log_names AS (
    SELECT coalesce(list(original), []) AS originals, coalesce(list(activity), []) AS spelled
    FROM ({{include skeleton/spellings}})
),
-- Each use of names, in the order of their effect: the two filters, each splitter, the boundary.
uses AS (
    SELECT
        unnest(range(-2, len(options.split) + 1)) AS place,
        unnest(
            ['required', 'forbidden'] || repeat(['split'], len(options.split)) || ['boundary']
        ) AS option,
        unnest([options.required, options.forbidden] || options.split || [options.boundary]) AS names,
        options.split AS splitters,
        log_names.*
    FROM options, log_names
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
SELECT options.*
FROM options, first_mistake
WHERE CASE
    WHEN mistake IS NOT NULL THEN error('OptionError: ' || mistake)
    WHEN EXISTS ({{include skeleton/kept_orders}}) THEN true
    WHEN len(options.required || options.forbidden) > 0 THEN error(
        'OptionError: No case is left to learn from. Require or forbid fewer activities.'
    )
    WHEN options.closed_only THEN error(
        'OptionError: No case is closed. Leave out closed_only, or `derive` with another end_activity.'
    )
    ELSE true
END
