-- Fills the tables of orders and variants from `distinct_orders` and what parts.sql makes. A tree is
-- cut once per shape of part, and an order of several parts is the sequence of their trees.

CREATE TEMP TABLE trees AS {{include variants/trees}};

CREATE TEMP TABLE shapes AS
SELECT order_id AS shape_id, variant AS alone, size, if(operator = 'concurrent', '(' || variant || ')', variant) AS enclosed
FROM ({{include variants/texts}}) JOIN trees USING (order_id)
WHERE node_id = 1;

CREATE TEMP TABLE children AS
SELECT
    order_id, shape_id, instances_before,
    row_number() OVER so_far::INTEGER AS place,
    count(*) OVER (PARTITION BY order_id)::INTEGER AS siblings,
    (siblings > 1)::INTEGER AS ancestors,
    sum(size) OVER so_far::INTEGER - size + ancestors AS nodes_before
FROM parts JOIN shapes USING (shape_id)
WINDOW so_far AS (PARTITION BY order_id ORDER BY instances_before ROWS UNBOUNDED PRECEDING);

CREATE TEMP TABLE distinct_variants AS
WITH texts AS (
    SELECT
        order_id,
        -- An aggregate with ORDER BY would set up a sort for each order.
        list_aggr(
            list_select(list(if(siblings > 1, enclosed, alone)), list_grade_up(list(place))), 'string_agg', ' -> '
        ) AS variant,
        max(nodes_before + size) AS size
    FROM children JOIN shapes USING (shape_id)
    GROUP BY order_id
)
SELECT
    row_number() OVER (ORDER BY sum(case_count) DESC, variant)::INTEGER AS variant_id,
    variant,
    size,
    sum(case_count) AS case_count,
    min(order_id) AS order_id,
    list(order_id) AS order_ids
FROM texts JOIN distinct_orders USING (order_id)
GROUP BY variant, size;

INSERT INTO variants
SELECT variant_id, variant, case_count, size FROM distinct_variants ORDER BY variant_id;

INSERT INTO variant_nodes
WITH
-- A first child comes right after its parent, and its siblings are the next at its depth.
parented AS (
    SELECT
        order_id AS shape_id, node_id, depth, operator, activity,
        max(CASE WHEN is_first_child THEN node_id - 1 END) OVER (
            PARTITION BY order_id, depth ORDER BY node_id ROWS UNBOUNDED PRECEDING
        ) AS parent_id
    FROM trees
),
nodes AS (
    SELECT *, row_number() OVER (family ORDER BY node_id) AS place, count(*) OVER family AS siblings
    FROM parented
    WINDOW family AS (PARTITION BY shape_id, parent_id)
),
placed AS (SELECT variant_id, children.* FROM children JOIN distinct_variants USING (order_id))
SELECT
    variant_id,
    nodes_before + node_id AS node_id,
    if(depth > 0, nodes_before + parent_id, nullif(ancestors, 0)),
    if(depth > 0, nodes.place, placed.place)::INTEGER,
    if(depth > 0, nodes.siblings - nodes.place, placed.siblings - placed.place)::INTEGER + 1,
    ancestors + depth,
    operator,
    activity
FROM placed JOIN nodes USING (shape_id)
UNION ALL
SELECT variant_id, 1, NULL, 1, 1, 0, 'sequence', NULL FROM placed WHERE place = 2
ORDER BY variant_id, node_id;

INSERT INTO orders
SELECT order_id, variant_id, case_count
FROM distinct_orders
LEFT JOIN (SELECT variant_id, unnest(order_ids) AS order_id FROM distinct_variants) USING (order_id)
ORDER BY order_id;

INSERT INTO order_instances
SELECT
    children.order_id, instances_before + "position", ranked.activity,
    instances_before + start_rank, instances_before + end_rank, nodes_before + node_id
FROM ranked
JOIN trees ON trees.order_id = ranked.order_id AND instance_position = "position"
JOIN children ON shape_id = ranked.order_id;
