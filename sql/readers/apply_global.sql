-- An XES global is the value of an attribute wherever it is left out.
CREATE OR REPLACE TEMP TABLE source_defaulted AS
SELECT count(*) AS row_count FROM {{stage}} WHERE file = $file AND {{column}} IS NULL;

UPDATE {{stage}} SET {{column}} = $default WHERE file = $file AND {{column}} IS NULL;

FROM source_defaulted;
