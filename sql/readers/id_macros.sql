-- How the cells of a source become case ids, activities and lifecycle values.

-- What databases and spreadsheets write for a missing value. NA is not among them: it can be a name.
CREATE TEMP MACRO is_null_word(text) AS
text IN ('NULL', 'null', '\N')
OR starts_with(text, '#')
    AND regexp_full_match(text, '#(N/A|NAME\?|GETTING_DATA|(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!)');

-- The first branch only spares nearly all values the slower second.
CREATE TEMP MACRO unless_missing(text) AS
CASE
    WHEN text >= '$' AND text <> 'NULL' AND text <> 'null' AND text <> '\N' THEN text
    WHEN regexp_matches(text, '\S') AND NOT is_null_word(text) THEN text
END;

CREATE TEMP MACRO only_null_word(cells) AS ', only ' || [cell FOR cell IN cells IF is_null_word(cell)][1];
