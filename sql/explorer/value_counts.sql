-- For each of some `columns`: its type, and how many values it has among the closed cases, without and with NULL.
SELECT {
    'type': any_value(typeof(COLUMNS(*))),
    'values': count(DISTINCT COLUMNS(*)),
    'or_null': count(DISTINCT COLUMNS(*)) + (count(COLUMNS(*)) < count(*))::INTEGER
}
FROM (SELECT {{columns}} FROM cases ANTI JOIN open_case_ids USING (case_id))
