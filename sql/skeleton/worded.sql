-- The rows of `unmet`, each with its rule and the breach in words. `times` has the words for
-- its bound, and for the counts of its source and its target.
--
-- Also reads the forms of sentences in `wording`, and `boundary` in the one row of `options`.
SELECT
    counted.*,
    strength,
    format(
        rule_form, source, coalesce(target, ''), (SELECT coalesce(array_to_string(boundary, ' or '), '') FROM options), times[1]
    ) AS rule,
    format(breach_form, times[2], times[3]) AS breach
FROM (
    SELECT
        *,
        list_transform(
            [bound, source_count, target_count],
            lambda n: CASE n WHEN 1 THEN 'once' WHEN 2 THEN 'twice' ELSE coalesce(n || ' times', '') END
        ) AS times
    FROM unmet
) AS counted
JOIN wording ON wording.relation = counted.relation AND is_exact = (confidence = 1)
