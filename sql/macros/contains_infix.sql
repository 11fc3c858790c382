-- A cursor that belongs to a log has the key of its database in a variable.
CREATE OR REPLACE TEMP MACRO contains_infix(variant, pattern, fold_loops := false) AS
infixdb_contains(variant, pattern, fold_loops, coalesce(getvariable('infixdb_store'), 0)::UBIGINT)
