-- How the cells of a source become case ids, activities, lifecycle values and numbers.

-- What databases and spreadsheets write for a missing value. NA is not among them: it can be a name.
CREATE TEMP MACRO is_null_word(text) AS
text IN ('NULL', 'null', '\N')
OR starts_with(text, '#')
    AND regexp_full_match(text, '#(N/A|NAME\?|GETTING_DATA|(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!)');

-- The first branch only spares nearly all values the slower second. Unicode has two spellings of
-- a letter such as ü, which nobody can tell apart.
CREATE TEMP MACRO unless_missing(text) AS
nfc_normalize(CASE
    WHEN text >= '$' AND text <> 'NULL' AND text <> 'null' AND text <> '\N' THEN text
    WHEN regexp_matches(text, '\S') AND NOT is_null_word(text) THEN text
END);

CREATE TEMP MACRO only_null_word(cells) AS ', only ' || [cell FOR cell IN cells IF is_null_word(cell)][1];

-- An amount with plain digits, no currency, and its minus in front. Ledgers write (4.10) and 4.10-,
-- but (4) or 4- may as well be a code.
CREATE TEMP MACRO bare_amount(text) AS
translate(text, '０１２３４５６７８９．，－−', '0123456789.,--')
    .regexp_replace('^\((.*[.,\p{Sc}].*)\)$', '-\1')
    .regexp_replace('^(-?)\p{Sc}\pZ?|\pZ?\p{Sc}$', '\1')
    .regexp_replace('^(.*[.,].*)-$', '-\1');
