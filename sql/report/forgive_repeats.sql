-- Noise cuts off the highest counts of any activity that repeats. Those cases break no real rule.
DELETE FROM order_violations
WHERE relation = 'max_count'
  AND source IN (SELECT activity FROM skeleton_activities WHERE max_allowed > 1)
