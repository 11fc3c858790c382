-- On the row of `runs` for the variants. A macro reads the caller's database, and cannot know its
-- own. So a stored one holds the `stamps` of its database's logs, and takes any other log only if
-- it was named with its database.
CASE
    WHEN {{stamps}} IS NULL OR list_contains({{stamps}}, epoch_us(run_at)) THEN true
    ELSE log = {{include macros/log_path}}
END
