-- Whether a `column` of some `rows` holds only lifecycle values, with starts and completions among
-- them. A state such as "in progress" is no proof: it may well be that of a whole case.
SELECT
    bool_and(effect NOTNULL)
    AND bool_or(effect = 'start' AND NOT is_state)
    AND bool_or(effect = 'complete' AND word <> '') AS holds_transitions
FROM (
    SELECT lower(trim(value::VARCHAR)) AS word
    FROM (SELECT DISTINCT {{column}} AS value FROM {{rows}})
    WHERE value NOTNULL
)
LEFT JOIN ({{include variants/transitions}}) USING (word)
