-- Gives each of the `signed_cases` the instances of its signature, and adds it to `case_summaries`.
INSERT INTO infixdb_instances
WITH
earlier_cases AS (
    SELECT case_key, (sum(size) OVER (ORDER BY case_key ROWS UNBOUNDED PRECEDING) - size)::BIGINT AS earlier
    FROM signed_cases JOIN (SELECT signature, len(event_places) AS size FROM signatures) USING (signature)
),
placed AS (
    SELECT
        $instances_before::BIGINT + earlier AS earlier,
        first_slot,
        unnest(range(len(event_places))) AS step,
        unnest(list_select(event_ids, event_places)) AS event_id,
        unnest(CASE WHEN list_max(start_places) > 0 THEN list_select(event_ids, start_places) END) AS start_event_id,
        unnest(CASE WHEN list_max(start_places) > 0 THEN list_select(moments, start_places) END) AS paired_start,
        unnest(list_select(moments, event_places)) AS own_start,
        unnest(list_select(moments, ready_places)) AS ready
    FROM signed_cases JOIN signatures USING (signature) JOIN earlier_cases USING (case_key)
    WHERE first_slot NOTNULL
)
SELECT
    earlier + step + 1, first_slot + step, event_id, start_event_id,
    CASE WHEN $is_timed THEN time_at(paired_start) END,
    CASE WHEN $is_timed THEN nullif((coalesce(paired_start, own_start) >> 10) - (ready >> 10), 0) / 1e6 END
FROM placed;

INSERT INTO case_summaries
SELECT
    case_id, fingerprint,
    CASE WHEN $is_timed THEN time_at(moments[began_place]) END,
    CASE WHEN $is_timed THEN time_at(moments[ended_place]) END,
    len(event_places)
FROM signed_cases JOIN signatures USING (signature) JOIN numbered_cases USING (case_key)
WHERE first_slot NOTNULL;
