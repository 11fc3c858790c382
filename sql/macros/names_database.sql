regexp_matches({{log}}, '^([^".]|"[^"]*")*\.')
