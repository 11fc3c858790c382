-- Adds the `new_load_notes` to the stored notes, and sums the counts of those that say the same.
CREATE TEMP TABLE merged_notes AS
SELECT topic, note, sum(row_count)::BIGINT AS row_count
FROM (SELECT row_number() OVER () AS place, * FROM (FROM load_notes UNION ALL FROM new_load_notes))
GROUP BY topic, note
ORDER BY min(place);

TRUNCATE load_notes;
INSERT INTO load_notes FROM merged_notes;
