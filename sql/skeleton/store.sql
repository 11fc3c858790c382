INSERT INTO skeleton_activities BY NAME FROM discovered_activities;
INSERT INTO skeleton_relations BY NAME FROM discovered_rules;
