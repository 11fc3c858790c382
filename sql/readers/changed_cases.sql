-- Narrows the `source_cases` to those that are new, or have gained an event after the id $after, or
-- have lost an earlier one, unless $is_whole. A case that has lost all its events is gone.
DELETE FROM cases
WHERE case_id IN (SELECT case_id FROM removed_events ANTI JOIN source_cases USING (case_id));

DELETE FROM source_cases
WHERE NOT $is_whole AND case_id IN (SELECT case_id FROM cases) AND case_id NOT IN (
    SELECT case_id FROM events WHERE event_id > $after
    UNION ALL SELECT case_id FROM removed_events WHERE event_id <= $after
    UNION ALL SELECT case_id FROM restored_events
);
