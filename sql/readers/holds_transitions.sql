-- Whether a column holds only lifecycle transitions, with both starts and ends among them.
SELECT
    bool_or(word IN ('start', 'started'))
    AND bool_or(word IN ('complete', 'completed', 'end'))
    AND bool_and(word IN (
        '', 'start', 'started', 'complete', 'completed', 'end', 'schedule', 'assign', 'reassign',
        'suspend', 'resume', 'autoskip', 'manualskip', 'withdraw', 'ate_abort', 'pi_abort'
    )) AS holds_transitions
FROM (
    SELECT lower(trim(value::VARCHAR)) AS word
    FROM (SELECT DISTINCT {{column}} AS value FROM source_rows)
)
