-- The `patterns` that pass the explorer's filters.
FROM {{patterns}}
WHERE size BETWEEN coalesce($least_size, 0) AND coalesce($most_size, size)
  AND support >= coalesce($least_support, 0)
  AND (is_closed OR NOT $closed)
  AND (is_maximal OR NOT $maximal)
  AND list_contains($kinds, kind)
  AND list_has_all(activities, $all_of::VARCHAR[])
  AND coalesce(list_has_any(activities, $any_of::VARCHAR[]), true)
  AND {{search}}
ORDER BY {{sort}} {{direction}}, pattern_id
