-- What each lifecycle value, in lower case, does to an activity instance. The states of XES's
-- lifecycle:state have no word for resuming: after a suspension, a state of running is that.
SELECT unnest(words) AS word, effect, is_state
FROM (
    VALUES
        ('start', false, ['start', 'started', 'begin', 'began', 'begun']),
        ('start', true, [
            'running', 'in progress', 'in_progress', 'open.running', 'open.running.inprogress'
        ]),
        ('complete', false, [
            '', 'complete', 'completed', 'end', 'ended', 'finish', 'finished', 'done', 'stop',
            'stopped', 'closed', 'closed.completed', 'closed.completed.success',
            'closed.completed.failed', 'completed.success', 'completed.failed'
        ]),
        ('abort', false, [
            'ate_abort', 'pi_abort', 'abort', 'aborted', 'closed.cancelled',
            'closed.cancelled.aborted', 'closed.cancelled.error', 'closed.cancelled.exited',
            'closed.cancelled.terminated'
        ]),
        ('suspend', false, [
            'suspend', 'suspended', 'pause', 'paused', 'open.running.suspended'
        ]),
        ('resume', false, ['resume', 'resumed']),
        ('none', false, [
            'schedule', 'scheduled', 'assign', 'assigned', 'reassign', 'reassigned', 'withdraw',
            'withdrawn', 'manualskip', 'autoskip', 'open', 'open.notrunning',
            'open.notrunning.ready', 'open.notrunning.assigned', 'open.notrunning.reserved',
            'open.notrunning.suspended', 'open.notrunning.suspended.assigned',
            'open.notrunning.suspended.reserved', 'closed.cancelled.obsolete'
        ])
) AS transitions (effect, is_state, words)
