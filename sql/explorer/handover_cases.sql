-- The cases in which the resource $source hands work to $target, with the waits between them.
SELECT case_id, sum(share * gap_seconds) AS waiting_seconds
FROM ({{include timing/handovers}})
JOIN (SELECT case_id, instance_id - 1 AS case_key FROM activity_instances WHERE "position" = 1) USING (case_key)
WHERE source = $source AND target = $target
GROUP BY case_id
