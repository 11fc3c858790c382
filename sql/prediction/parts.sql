-- The text of each part of a variant: a child of its root sequence, or else its whole tree.
--
-- Reads `variants` and `read_variants` (variant_id).
WITH
-- Outside quotes, only an arrow has a >.
pieces AS (
    SELECT variant_id, place, piece, regexp_replace(piece, '"[^"]*"|[^"()]+', '', 'g') AS brackets
    FROM variants SEMI JOIN read_variants USING (variant_id),
        unnest(regexp_extract_all(variant || ' ->', '(?:"[^"]*"|[^">])+>')) WITH ORDINALITY AS _ (piece, place)
),
nested AS (
    SELECT *, sum(len(brackets) - 2 * len(replace(brackets, '(', ''))) OVER (PARTITION BY variant_id ORDER BY place) AS depth
    FROM pieces
),
parted AS (
    SELECT *, count(*) FILTER (depth = 0) OVER (PARTITION BY variant_id ORDER BY place ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW) AS part
    FROM nested
)
SELECT variant_id, part::INTEGER AS part, trim(string_agg(piece, '' ORDER BY place)[:-3]) AS text
FROM parted
GROUP BY variant_id, part
