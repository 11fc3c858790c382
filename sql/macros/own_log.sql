-- The row of `runs` for the variants. A macro reads the caller's database, and cannot know its own.
-- So a stored one holds the `stamps` of its database's logs, and takes any other log only if it
-- was named with its database.
SELECT settings
FROM runs, arguments
WHERE CASE
    WHEN step <> 'variants' THEN false
    WHEN {{stamps}} IS NULL OR list_contains({{stamps}}, epoch_us(run_at)) OR names_database THEN true
    ELSE error({{other_database}})
END
