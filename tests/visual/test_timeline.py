from itertools import permutations

from hypothesis import given
from hypothesis import strategies as st

from infixdb.pictures.timeline import case_instances, timeline
from tests.logs import interval_cases, log_of
from tests.visual.samples import elements, texts


def spans(picture):
    bars = elements(picture.svg, "rect")[1:]
    return [(float(bar.get("x")), float(bar.get("x")) + float(bar.get("width"))) for bar in bars]


def test_bars_are_to_scale():
    picture = timeline(
        case_instances(log_of([[("a", 0, 30), ("b", 90, 120)]]).store.session(), "c1")
    )
    (a_start, a_end), (b_start, b_end) = spans(picture)
    assert round(b_end - a_start) == round(4 * (a_end - a_start)) == round(2 * (b_start - a_end))
    assert {"0 min", "120 min", "Time since 2024-01-01 00:00 UTC"} <= set(texts(picture.svg))


def test_evenly_spaced_bars_overlap_exactly_when_the_instances_do():
    cases = []
    given(st.lists(interval_cases(), max_size=3))(lambda drawn: cases.extend(drawn))()
    log = log_of(cases)
    for number in range(len(cases)):
        instances = case_instances(log.store.session(), f"c{number + 1}")
        bars = zip(instances.to_dicts(), spans(timeline(instances, by_order=True)), strict=True)
        for (x, (_, x_end)), (y, (y_start, _)) in permutations(bars, 2):
            assert (x["end_rank"] < y["start_rank"]) == (x_end < y_start)
