-- Fills the tables of orders and variants from `order_totals` and `order_members`. A tree is cut
-- once per distinct order.

CREATE TEMP TABLE distinct_orders AS
SELECT row_number() OVER (ORDER BY case_count DESC, fingerprint)::INTEGER AS order_id, *
FROM order_totals;

CREATE TEMP VIEW ranked AS
SELECT order_id, "position", activity, start_rank, end_rank
FROM order_members JOIN distinct_orders USING (fingerprint);

CREATE TEMP TABLE trees AS {{include variants/trees}};

CREATE TEMP TABLE distinct_variants AS
SELECT
    row_number() OVER (ORDER BY sum(case_count) DESC, variant)::INTEGER AS variant_id,
    variant,
    size,
    sum(case_count) AS case_count,
    min(order_id) AS order_id,
    list(order_id) AS order_ids
FROM ({{include variants/texts}}) JOIN distinct_orders USING (order_id)
GROUP BY variant, size;

INSERT INTO variants
SELECT variant_id, variant, case_count, size FROM distinct_variants ORDER BY variant_id;

INSERT INTO variant_nodes
WITH
-- A first child comes right after its parent, and its siblings are the next at its depth.
parented AS (
    SELECT
        variant_id, node_id, depth, operator, activity,
        max(CASE WHEN is_first_child THEN node_id - 1 END) OVER same_depth AS parent_id,
        row_number() OVER same_depth AS place
    FROM trees JOIN distinct_variants USING (order_id)
    WINDOW same_depth AS (PARTITION BY variant_id, depth ORDER BY node_id ROWS UNBOUNDED PRECEDING)
),
families AS (
    SELECT variant_id, depth, parent_id, min(place) AS eldest, max(place) AS youngest
    FROM parented
    GROUP BY ALL
)
SELECT
    variant_id, node_id, nullif(parent_id, 0), place - eldest + 1, youngest - place + 1,
    depth, operator, activity
FROM parented JOIN families USING (variant_id, depth, parent_id)
ORDER BY variant_id, node_id;

INSERT INTO orders
SELECT order_id, variant_id, case_count
FROM distinct_orders
LEFT JOIN (SELECT variant_id, unnest(order_ids) AS order_id FROM distinct_variants) USING (order_id)
ORDER BY order_id;

INSERT INTO order_instances
SELECT ranked.*, node_id
FROM ranked JOIN trees ON trees.order_id = ranked.order_id AND instance_position = "position";
