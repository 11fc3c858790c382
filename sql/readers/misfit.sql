min({{column}}) FILTER (
    try_cast({{column}} AS {{type}}) IS NULL OR NOT regexp_matches({{column}}, {{shape}})
)
