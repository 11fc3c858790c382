-- Enough of a column's values to tell whether they are all lifecycle transitions, which are fewer.
SELECT DISTINCT lower(trim({{column}}::VARCHAR)) FROM events LIMIT 50
