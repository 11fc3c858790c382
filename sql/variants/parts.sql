-- Divides each order into the parts that follow each other: the children of its root, if that is
-- a sequence. Many parts are alike, so the first of each shape stands for all.
--
-- Reads `order_members` and `distinct_orders`. Makes `parts`, and `ranked` with a shape as order.
CREATE TEMP TABLE part_members AS
WITH
lined_up AS (
    SELECT *, row_number() OVER () AS place
    FROM (FROM order_members JOIN distinct_orders USING (fingerprint) ORDER BY order_id, "position")
),
reached AS (
    SELECT *, max(place - "position" + end_rank) OVER (ROWS UNBOUNDED PRECEDING) AS reach FROM lined_up
),
-- A part begins where nothing earlier reaches.
divided AS (
    SELECT *, last_value(CASE WHEN begins THEN place END IGNORE NULLS) OVER (ROWS UNBOUNDED PRECEDING) AS part_id
    FROM (SELECT *, lag(reach, 1, 0) OVER () < place AS begins FROM reached)
)
SELECT
    part_id,
    order_id,
    ("position" - place + part_id - 1)::INTEGER AS instances_before,
    "position" - instances_before AS "position",
    activity,
    start_rank - instances_before AS start_rank,
    end_rank - instances_before AS end_rank
FROM divided;

CREATE TEMP TABLE parts AS
WITH
ranked_instances AS NOT MATERIALIZED (SELECT part_id AS case_key, * FROM part_members),
prints AS ({{include variants/fingerprints}})
SELECT part_id, order_id, instances_before, shape_id
FROM part_members
JOIN prints ON case_key = part_id
JOIN (SELECT fingerprint, min(case_key) AS shape_id FROM prints GROUP BY fingerprint) USING (fingerprint)
WHERE "position" = 1;

CREATE TEMP TABLE ranked AS
SELECT part_id AS order_id, "position", activity, start_rank, end_rank
FROM part_members
WHERE part_id IN (SELECT shape_id FROM parts);
