-- A gap is a longest stretch of a case, between two of its instances, in which none runs. Those that
-- end where it begins and start where it ends take part in it. If they are ordered, only the last
-- before it and the first after it do. A gap is named after an instance that ends where it begins.
--
-- Reads `instances` (slot_id, case_key, started, ended, start_rank, end_rank), and adds two columns.
WITH
gaps AS MATERIALIZED (
    SELECT
        case_key,
        max(ended) OVER (
            PARTITION BY case_key ORDER BY started ASC ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ) AS gap_start,
        started AS gap_end
    FROM instances
    QUALIFY gap_start < gap_end
),
beginnings AS MATERIALIZED (
    SELECT gaps.*, min(slot_id) AS gap_id, max(start_rank) AS latest_start
    FROM gaps JOIN instances ON instances.case_key = gaps.case_key AND ended = gap_start
    GROUP BY ALL
),
endings AS (
    SELECT gap_id, beginnings.case_key, gap_end, min(end_rank) AS earliest_end
    FROM beginnings JOIN instances ON instances.case_key = beginnings.case_key AND started = gap_end
    GROUP BY ALL
)
SELECT
    instances.*,
    CASE WHEN start_rank <= earliest_end THEN endings.gap_id END AS gap_before,
    CASE WHEN end_rank >= latest_start THEN beginnings.gap_id END AS gap_after
FROM instances
LEFT JOIN endings ON endings.case_key = instances.case_key AND endings.gap_end = started
LEFT JOIN beginnings ON beginnings.case_key = instances.case_key AND beginnings.gap_start = ended
