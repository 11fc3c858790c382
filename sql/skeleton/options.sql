-- One row with the options, which the macro has as parameters and bound_options as columns.
SELECT
    CASE
        -- By way of text, so that a DOUBLE means the decimal that it prints as.
        WHEN regexp_full_match(noise::VARCHAR, '\d?\d(\.\d{1,9})?%')
            THEN (rtrim(noise::VARCHAR, '%') || 'e-2')::DECIMAL(19, 18)
        WHEN try_cast(noise AS DOUBLE) >= 0 AND try_cast(noise AS DOUBLE) < 1
            THEN noise::VARCHAR::DECIMAL(19, 18)
        ELSE error('noise must be at least 0 and below 1.')
    END AS noise,
    coalesce(required::VARCHAR[], []) AS required,
    coalesce(forbidden::VARCHAR[], []) AS forbidden,
    CASE
        WHEN len(list_filter(split::VARCHAR[][], lambda pair: list_count(pair) <> 2)) > 0
            THEN error('split must be a list of pairs, as in [[''a'', ''b'']].')
        ELSE coalesce(split::VARCHAR[][], [])
    END AS split,
    coalesce(boundary::VARCHAR[], []) AS boundary
