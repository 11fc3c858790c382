bool_and(regexp_full_match({{column}}::VARCHAR, '-?\d+'))
