-- The instances of the ties whose orders have to be tried for the user's rule $rule_id. A relation is
-- settled if its loose state is the one that more sight cannot change, and a plain sequence if it is
-- found as the instances stand. Unless $others stands in for them, activities that are not $named are left out.
--
-- Reads `own_rules`, `order_states`, `loose_states` and the tables of ties.sql.
WITH unsettled AS (
    SELECT tie_id, is_open, relation IN ('always', 'never') AS is_pattern
    FROM (FROM own_rules WHERE rule_id = $rule_id) CROSS JOIN ties
    LEFT JOIN order_states AS stored USING (rule_id, order_id, is_open)
    LEFT JOIN loose_states AS loose USING (rule_id, tie_id)
    WHERE CASE
        WHEN NOT is_pattern THEN coalesce(loose.state, 'kept') <> if(starts_with(relation, 'not_'), 'kept', 'broken')
        ELSE is_vague OR NOT $is_plain_sequence OR coalesce(stored.state, 'kept') <> if(relation = 'always', 'kept', 'broken')
    END
),
labelled AS (
    SELECT
        *,
        if(is_pattern, original, activity) AS name,
        CASE WHEN list_contains($named::VARCHAR[], name) THEN name WHEN "position" > 0 THEN $others::VARCHAR END AS label
    FROM tied_instances JOIN unsettled USING (tie_id)
)
SELECT tie_id, is_open, earliest_start, latest_start, earliest_end, latest_end, label
FROM labelled
WHERE label IS NOT NULL AND tie_id IN (
    SELECT tie_id FROM labelled WHERE may_be_tied AND label = name GROUP BY tie_id HAVING count(*) > ($others IS NULL)::INTEGER
)
ORDER BY ALL
