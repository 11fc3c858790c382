SELECT max(format_version) AS format_version FROM runs
