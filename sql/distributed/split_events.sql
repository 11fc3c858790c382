-- Sorted, so that the reader of one partition skips the row groups of the others.
SELECT hash(case_id) % {{partitions}} AS part, events AS event FROM events ORDER BY part
