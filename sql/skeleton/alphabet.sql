-- Pairs are counted by number, which is cheaper than by name. Numbers sort as the names do.
SELECT activity, row_number() OVER (ORDER BY activity)::INTEGER AS activity_id
FROM (SELECT DISTINCT activity FROM split_instances)
