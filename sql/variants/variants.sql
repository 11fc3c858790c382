-- Fills the tables of orders and variants from `order_totals` and `order_members`. A tree is cut
-- once per distinct order.

CREATE TEMP TABLE distinct_orders AS
SELECT row_number() OVER (ORDER BY case_count DESC, fingerprint)::INTEGER AS order_id, *
FROM order_totals;

CREATE TEMP TABLE ranked AS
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
WITH parented AS (
    SELECT
        *,
        -- A first child comes right after its parent.
        nullif(max(CASE WHEN is_first_child THEN node_id - 1 END) OVER (
            PARTITION BY variant_id, depth ORDER BY node_id ROWS UNBOUNDED PRECEDING
        ), 0) AS parent_id
    FROM trees JOIN distinct_variants USING (order_id)
)
SELECT
    variant_id,
    node_id,
    parent_id,
    row_number() OVER siblings AS "position",
    count(*) OVER (siblings ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING),
    depth,
    operator,
    activity
FROM parented
WINDOW siblings AS (PARTITION BY variant_id, parent_id ORDER BY node_id)
ORDER BY variant_id, node_id;

INSERT INTO orders
SELECT order_id, variant_id, case_count
FROM distinct_orders
LEFT JOIN (SELECT variant_id, unnest(order_ids) AS order_id FROM distinct_variants) USING (order_id)
ORDER BY order_id;

INSERT INTO order_instances
SELECT ranked.*, node_id
FROM ranked JOIN trees ON trees.order_id = ranked.order_id AND instance_position = "position";
