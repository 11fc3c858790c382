INSERT INTO events BY NAME
FROM {{events}} SEMI JOIN chosen_cases USING (case_id)
ORDER BY event_id;

INSERT INTO load_notes VALUES ('sub_log', $note, (SELECT count(*) FROM events));
