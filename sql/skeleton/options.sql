-- A skeleton's options as one row, with their types and defaults.
--
-- Reads one row of `given`. Its columns are always qualified, or a macro's parameters would take their place.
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
