-- A name in the options that is no activity's, even once quotes and splitters' suffixes are off.
WITH stems AS (
    SELECT name, is_given, regexp_replace(replace(name, '"', ''), '(\.[01])+$', '') AS stem
    FROM (
        SELECT unnest(given.required || given.forbidden || flatten(given.split) || given.boundary), true
        FROM given
        UNION ALL
        SELECT DISTINCT activity, false FROM order_instances
    ) AS names (name, is_given)
)
SELECT min(name) FROM stems WHERE stem NOT IN (SELECT stem FROM stems WHERE NOT is_given)
