-- The log that was asked for, with its database. Without one, `main` would mean the caller's own schema.
CASE
    WHEN {{include macros/names_database}} THEN {{log}}
    -- The client has attached the macro's file. Say so before DuckDB fails to find the tables.
    WHEN {{is_in_file}} AND current_database() = 'memory' THEN error({{other_database}})
    ELSE '"' || replace(current_database(), '"', '""') || '".' || {{log}}
END
