-- The variant tree of each order in `ranked` (order_id, position, activity, start_rank, end_rank):
-- one row per node, with its piece of the tree's text.
--
-- The instances that a concurrent cut makes leaves share one span of ranks, which encloses the
-- rest. So, with each distinct span written as two brackets, brackets side by side are a sequence
-- and brackets inside brackets are concurrent. Where a pair of brackets comes from two different
-- spans, nothing encloses the rest: that is a fall-through. No recursion, whatever the depth.
WITH
-- Most spans hold nothing but their own instances, and need no closing bracket.
spans AS (
    SELECT order_id, start_rank, end_rank, count(*) AS leaves, end_rank - start_rank >= leaves AS holds_more
    FROM ranked
    GROUP BY order_id, start_rank, end_rank
),
brackets AS (
    SELECT
        *,
        row_number() OVER reading AS place,
        sum(step) OVER reading::INTEGER + (step <= 0)::INTEGER AS level,
        lag(step, 1, 1) OVER reading = 1 AS is_first,
        lead(step, 1, -1) OVER reading = -1 AS is_last
    FROM (
        SELECT *, holds_more::INTEGER AS step FROM spans
        UNION ALL
        SELECT *, -1 FROM spans WHERE holds_more
    )
    WINDOW reading AS (
        PARTITION BY order_id
        ORDER BY
            CASE WHEN step < 0 THEN end_rank ELSE start_rank END ASC,
            step < 0 ASC,
            CASE WHEN step < 0 THEN start_rank ELSE end_rank END DESC
        ROWS UNBOUNDED PRECEDING
    )
),
pairs AS (
    SELECT
        order_id, start_rank, end_rank, leaves, place, level, is_first,
        lead(place) OVER same_level AS closing_place,
        lead(end_rank) OVER same_level <> end_rank AS falls_through,
        is_first AND lead(is_last) OVER same_level AS is_only
    FROM brackets
    WHERE holds_more
    WINDOW same_level AS (PARTITION BY order_id ORDER BY level ASC, place ASC)
    QUALIFY step = 1
    UNION ALL
    SELECT
        order_id, start_rank, end_rank, leaves, place, level, is_first,
        place, false, is_first AND is_last
    FROM brackets
    WHERE NOT holds_more
),
fall_throughs AS (
    FROM pairs
    WHERE falls_through
    QUALIFY place > coalesce(max(closing_place) OVER (
        PARTITION BY order_id ORDER BY place ASC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), 0)
),
swallowed AS (
    SELECT inner_pair.order_id, inner_pair.place, outer_pair.place AS owner
    FROM (FROM pairs SEMI JOIN fall_throughs USING (order_id)) AS inner_pair
    ASOF JOIN fall_throughs AS outer_pair
        ON inner_pair.order_id = outer_pair.order_id AND inner_pair.place > outer_pair.place
    WHERE inner_pair.place < outer_pair.closing_place
),
operators AS (
    SELECT names[1] AS sequence, names[2] AS concurrent, names[3] AS fall_through
    FROM (
        SELECT ['sequence', 'concurrent', 'fall_through']
            ::ENUM ('sequence', 'concurrent', 'fall_through')[] AS names
    )
),
-- The parts that sequence cuts leave: a leaf, a concurrent node or a fall-through.
parts AS (
    SELECT
        pairs.*,
        CASE
            WHEN falls_through THEN operators.fall_through
            WHEN leaves > 1 OR closing_place > place + 1 THEN operators.concurrent
        END AS operator,
        2 * level - 1 - (is_only AND level > 1)::INTEGER AS tier,
        CASE WHEN is_only THEN operators.concurrent ELSE operators.sequence END AS parent_operator
    FROM pairs ANTI JOIN swallowed USING (order_id, place), operators
),
nodes AS (
    SELECT
        order_id, parts.place, tier + (parts.operator IS NOT NULL)::INTEGER AS tier,
        NULL AS operator, coalesce(parts.operator, parts.parent_operator) AS parent_operator,
        activity, "position"
    FROM (
        SELECT ranked.*, coalesce(owner, place) AS place
        FROM ranked
        JOIN pairs USING (order_id, start_rank, end_rank)
        LEFT JOIN swallowed USING (order_id, place)
    )
    JOIN parts USING (order_id, place)
    UNION ALL
    SELECT order_id, place, tier, operator, parent_operator, NULL, NULL
    FROM parts WHERE operator IS NOT NULL
    UNION ALL
    SELECT order_id, place, tier - 1, operators.sequence, operators.concurrent, NULL, NULL
    FROM parts, operators WHERE is_first AND NOT is_only
),
named AS (FROM ranked),
spellings AS ({{include variants/spellings}}),
walked AS (
    SELECT
        *,
        row_number() OVER preorder::INTEGER AS node_id,
        tier - first_value(tier) OVER preorder AS depth,
        coalesce(tier > lag(tier) OVER preorder, true) AS is_first_child,
        lead(tier) OVER preorder IS NULL AS is_last,
        -- How many operators end after this node. The root takes no parentheses.
        coalesce(tier - lead(tier) OVER preorder, depth - 1) AS endings
    FROM nodes
    WINDOW preorder AS (
        PARTITION BY order_id ORDER BY place ASC, tier ASC, activity ASC NULLS LAST, "position" ASC
    )
)
SELECT
    order_id,
    node_id,
    depth,
    is_first_child,
    operator,
    activity,
    "position" AS instance_position,
    concat(
        CASE
            WHEN is_first_child THEN ''
            WHEN parent_operator = 'sequence' THEN ' -> '
            WHEN parent_operator = 'concurrent' THEN ' || '
            ELSE ', '
        END,
        CASE
            WHEN operator IS NULL THEN spelling
            WHEN operator = 'fall_through' THEN '{'
            WHEN depth > 0 THEN '('
        END,
        CASE
            WHEN parent_operator <> 'fall_through' THEN repeat(')', endings)
            WHEN endings > 0 OR is_last THEN '}' || repeat(')', endings - 1)
        END
    ) AS piece
FROM walked LEFT JOIN spellings USING (activity)
