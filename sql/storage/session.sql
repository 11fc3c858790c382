-- What our SQL relies on. A user's connection may have other settings, and keeps them.
SET SESSION TimeZone = 'UTC';
SET SESSION default_collation = '';
SET SESSION default_null_order = 'NULLS_LAST';
SET SESSION default_order = 'ASCENDING';
SET SESSION enable_progress_bar = false;
SET SESSION integer_division = false;
SET SESSION preserve_insertion_order = true;
