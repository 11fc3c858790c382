-- Three letters, such as IST or BST, stand for different zones in different countries.
SELECT name
FROM pg_timezone_names()
WHERE lower(name) = lower($zone)
    AND (length(name) > 3 OR name IN ('UTC', 'GMT', 'CET', 'EET', 'WET'))
