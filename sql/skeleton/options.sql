-- What a skeleton's options mean for a log: the stages `asked`, `spellings`, `order_groups` and
-- `kept_orders`. Here and in the files that follow, statements.py cuts the parts marked `with`.
--
-- Reads `order_instances`, the inputs of order_groups.sql, and one row of `given`, which has the
-- options. Its columns are always qualified, or a macro's parameters would take their place.

asked AS (
    SELECT
        CASE
            WHEN share >= 0 AND share < 1 THEN share::DECIMAL(19, 18)
            ELSE error('OptionError: noise must be at least 0 and below 1, as 0.05 or 5%.')
        END AS noise,
        -- A single text is one name.
        CASE typeof(given.required)
            WHEN 'VARCHAR' THEN [given.required::VARCHAR]
            ELSE coalesce(given.required::VARCHAR[], [])
        END AS required,
        CASE typeof(given.forbidden)
            WHEN 'VARCHAR' THEN [given.forbidden::VARCHAR]
            ELSE coalesce(given.forbidden::VARCHAR[], [])
        END AS forbidden,
        CASE typeof(given.boundary)
            WHEN 'VARCHAR' THEN [given.boundary::VARCHAR]
            ELSE coalesce(given.boundary::VARCHAR[], [])
        END AS boundary,
        CASE
            WHEN given.split IS NULL THEN []
            WHEN len(list_filter(pairs, lambda pair: list_count(pair) = 2)) = len(pairs) THEN pairs
            ELSE error('OptionError: split takes pairs of activities, as in [[''a'', ''b'']].')
        END AS split,
        coalesce(given.closed_only::BOOLEAN, false) AS closed_only
    FROM (
        SELECT
            *,
            -- By way of text, so that a DOUBLE means the decimal that it prints as.
            coalesce(
                try_cast(given.noise::VARCHAR AS DECIMAL(22, 18)),
                try_cast(regexp_replace(given.noise::VARCHAR, '%\s*$', '') AS DECIMAL(19, 16))
                    * 0.01
            ) AS share,
            try_cast(given.split AS VARCHAR[][]) AS pairs
        FROM given
    ) AS given
),
artificial_names AS (
    SELECT unnest(['[start]', '[end]']) AS name
    /* with split */
    UNION ALL
    SELECT replace(splitter[1], '"', '') || unnest(['.0', '.1'])
    FROM (SELECT unnest(asked.split) AS splitter FROM asked)
    /* end */
),
-- Each activity of the log, and how the skeleton writes it. One that is really called [start], or
-- a.1 while a is split, goes in quotes; so does one that already looks like the result.
spellings AS (
    SELECT
        activity AS original,
        CASE
            WHEN replace(activity, '"', '') IN (SELECT name COLLATE C FROM artificial_names)
                THEN '"' || replace(activity, '"', '""') || '"'
            ELSE activity
        END AS activity
    FROM (SELECT DISTINCT activity FROM order_instances)
),
order_groups AS ({{include variants/order_groups}}),
counted_orders AS (
    SELECT order_id, orders.case_count /* with closed_only */ - coalesce(opened.case_count, 0) /* end */ AS case_count
    FROM orders
    /* with closed_only */
    LEFT JOIN (SELECT order_groups.* FROM order_groups, asked WHERE is_open AND asked.closed_only) AS opened USING (order_id)
    WHERE orders.case_count > coalesce(opened.case_count, 0)
    /* end */
),
-- The orders that hold every required activity and no forbidden one.
kept_orders AS (
    SELECT order_id, case_count
    FROM counted_orders
    /* with required, forbidden */
    LEFT JOIN (
        SELECT order_id, list(DISTINCT activity) AS activities
        FROM order_instances, asked
        WHERE list_contains(asked.required, activity) OR list_contains(asked.forbidden, activity)
        GROUP BY order_id
    ) USING (order_id)
    CROSS JOIN asked
    WHERE list_has_all(coalesce(activities, []), asked.required)
      AND NOT list_has_any(coalesce(activities, []), asked.forbidden)
    /* end */
)
