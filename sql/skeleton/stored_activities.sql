FROM skeleton_activities ORDER BY activity
