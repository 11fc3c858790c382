INSERT INTO pattern_contrast BY NAME SELECT * EXCLUDE (pattern) FROM contrasted
