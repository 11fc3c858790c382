-- Each case with its events in one fixed order, and 128 bits that cases share if their events are
-- alike and their times compare alike. What follows from the order of events then holds for all of
-- them, place by place. `moments` has the start of each event, and then the end of each.
--
-- Reads `clocked_events` (case_key, event_id, activity, kind, started, ended, marks). The `marks`
-- of an event are any further numbers whose order within the case matters.
WITH
sorted AS (
    SELECT
        case_key,
        list_sort(
            list({'started': started, 'activity': activity, 'id': event_id, 'ended': ended, 'kind': kind}),
            'ASC', 'NULLS LAST'
        ) AS events,
        list_sort(
            list({'started': started, 'activity': activity, 'id': event_id, 'marks': marks}) FILTER (marks IS NOT NULL),
            'ASC', 'NULLS LAST'
        ) AS marked_events
    FROM clocked_events
    GROUP BY case_key
),
listed AS (
    SELECT
        case_key,
        [it.id FOR it IN events] AS event_ids,
        [it.activity FOR it IN events] AS activities,
        [it.kind FOR it IN events] AS kinds,
        [it.started FOR it IN events] || [it.ended FOR it IN events] AS moments,
        flatten([it.marks FOR it IN marked_events]) AS marks,
        -- The end of an instant adds nothing to the order, and would only slow the sort.
        list_sort([it.started FOR it IN events] || [it.ended FOR it IN events IF it.ended > it.started], 'ASC') AS sorted_moments
    FROM sorted
),
-- Ranking within a list takes quadratic time, so a very long case shares nothing.
ranked AS (
    SELECT
        *,
        CASE WHEN len(event_ids) > 1000 THEN md5_number(case_key::VARCHAR) END AS own_signature,
        CASE WHEN len(event_ids) <= 1000 THEN [list_position(sorted_moments, it) FOR it IN moments] END AS ranks,
        CASE WHEN len(event_ids) <= 1000 THEN [list_position(sorted_marks, it) FOR it IN marks] END AS mark_ranks
    FROM (SELECT *, list_sort(marks, 'ASC') AS sorted_marks FROM listed)
)
SELECT
    case_key, event_ids, activities, moments,
    coalesce(
        own_signature,
        hash(1, activities, kinds, ranks, mark_ranks)::UHUGEINT << 64 | hash(2, mark_ranks, ranks, kinds, activities)::UHUGEINT
    ) AS signature
FROM ranked
