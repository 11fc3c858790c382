-- The stages of source_orders.sql, and the variant of each order: its nodes in `trees`, and its
-- text in `texts`.

{{include macros/source_orders}},
ranked AS NOT MATERIALIZED (FROM order_instances),
trees AS ({{include variants/trees}}),
texts AS ({{include variants/texts}})
