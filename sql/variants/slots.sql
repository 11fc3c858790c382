-- Orders the `timed_instances` of the representatives, and adds what holds for each signature to
-- `infixdb_slots`, `signatures` and, for each order that is new, `order_members`.
CREATE OR REPLACE TEMP TABLE ranked_instances AS
WITH
ordering AS (SELECT $is_strict::BOOLEAN AS is_strict, $breaks_ties::BOOLEAN AS breaks_ties),
instances AS NOT MATERIALIZED (SELECT first_event AS instance_key, * FROM timed_instances)
SELECT ($slots_before + number)::INTEGER AS slot_id, * EXCLUDE (number, instance_key, start_moment, end_moment, sort_key)
FROM ({{include variants/ranks}});

CREATE OR REPLACE TEMP TABLE new_slots AS
WITH instances AS NOT MATERIALIZED (FROM ranked_instances)
FROM ({{include variants/gaps}})
ORDER BY slot_id;

INSERT INTO infixdb_slots
SELECT
    slot_id, "position", activity, start_rank, end_rank, is_unfinished, is_aborted, had_choice,
    CASE WHEN $is_timed THEN gap_before END, CASE WHEN $is_timed THEN gap_after END
FROM new_slots;

CREATE OR REPLACE TEMP TABLE new_orders AS {{include variants/fingerprints}};

INSERT INTO order_members
SELECT fingerprint, "position", activity, start_rank, end_rank
FROM ranked_instances
JOIN (
    SELECT fingerprint, min(case_key) AS case_key
    FROM new_orders ANTI JOIN order_members USING (fingerprint)
    GROUP BY fingerprint
) USING (case_key);

INSERT INTO signatures
WITH
represented AS MATERIALIZED (
    SELECT case_key, signature, len(event_ids) AS event_count
    FROM signed_cases
    WHERE case_key IN (SELECT case_key FROM representatives)
),
places AS MATERIALIZED (
    SELECT
        *,
        (first_event & 4294967295)::INTEGER AS first_place,
        (last_event & 4294967295)::INTEGER AS last_place,
        -- A completion with a bare date may seem to come before its start.
        event_count + CASE WHEN ended = started THEN first_place ELSE last_place END AS ended_place
    FROM new_slots JOIN represented USING (case_key)
),
listed AS (
    SELECT
        own.case_key,
        min(own.slot_id) AS first_slot,
        list_sort(list({
            'slot': own.slot_id,
            'event': own.last_place,
            'start': CASE WHEN own.first_place = own.last_place THEN 0 ELSE own.first_place END,
            'ready': coalesce(ready.ended_place, 0)
        })) AS slots,
        arg_min(own.first_place, own.started) AS began_place,
        arg_max(own.ended_place, own.ended) AS ended_place
    FROM places AS own LEFT JOIN places AS ready ON ready.slot_id = own.gap_before
    GROUP BY own.case_key
)
SELECT
    signature, fingerprint, first_slot,
    [it.event FOR it IN slots], [it.start FOR it IN slots], [it.ready FOR it IN slots],
    began_place, ended_place
FROM represented LEFT JOIN listed USING (case_key) LEFT JOIN new_orders USING (case_key);
