SELECT EXISTS (
    SELECT 1 FROM events GROUP BY case_id, sort_key HAVING count(*) > 1
) AS has_tied_keys
