CREATE OR REPLACE TEMP MACRO contains_infix(variant, pattern, fold_loops := false) AS
infixdb_contains(variant, pattern, fold_loops)
