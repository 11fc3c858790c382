from itertools import product

import pygraphviz
import pytest
from hypothesis import given
from hypothesis import strategies as st

import infixdb
from infixdb.skeleton import graph as skeleton_graph
from infixdb.skeleton.settings import GraphOptions
from infixdb.skeleton.view import PRIORITY
from tests.examples import trying
from tests.logs import log_of, trace
from tests.skeleton.skeletons import learn, stored
from tests.visual.samples import HOSTILE, elements, texts


def graph_of(skeleton, beside=None, **options):
    return skeleton_graph.graph_of(skeleton, GraphOptions(**options), beside)


def rules_read_from(graph):
    """What a reader of the marks learns: a mark is a rule about the node that it touches."""
    names = [activity.name for activity in graph.activities]
    paths = [(line, line) for line in graph.lines if max(line.tail, line.head) < len(names)]
    for junction in range(len(names), len(names) + len(graph.junctions)):
        paths += product(
            [line for line in graph.lines if line.head == junction],
            [line for line in graph.lines if line.tail == junction],
        )
    rules = set()
    for first, last in paths:
        ends = names[first.tail], names[last.head]
        for mark, pair in ((first.tail_mark, ends), (last.head_mark, ends[::-1])):
            if mark:
                rules.add((mark.relation, *(sorted(pair) if first.excludes else pair)))
    return rules


@pytest.fixture(scope="module")
def noisy(loans):
    return learn(loans.store, noise=0.05)


@trying(40)
@given(st.data())
def test_the_marks_say_exactly_what_the_view_holds(noisy, data):
    def some(choices):
        return data.draw(st.lists(st.sampled_from(list(choices)), min_size=1, unique=True))

    options = {
        "activities": some(noisy.activities["activity"]),
        "relations": some(PRIORITY),
        "neighbours": data.draw(st.booleans()),
    }
    expected = set(noisy.view(**options).edges.drop("confidence").rows())
    graph = graph_of(noisy, **options)
    assert rules_read_from(graph) == expected
    assert len(elements(noisy.draw(**options).svg, "title")) == len(graph.lines + graph.activities)


def test_a_class_has_one_colour_in_two_skeletons_side_by_side(loans, noisy):
    exact = stored(loans.store)
    first, second = (
        {activity.name: activity.fill for activity in graph_of(one, beside=other).activities}
        for one, other in ((exact, noisy), (noisy, exact))
    )
    assert first["Screen"] == second["Screen"] != second["Approve"] != first["Approve"]


def test_a_hyper_arc_joins_two_pairs():
    skeleton = log_of([trace("a|b c|d")]).skeleton()
    assert len(graph_of(skeleton).junctions) == 1
    assert not graph_of(skeleton, hyper_arcs=False).junctions
    assert rules_read_from(graph_of(skeleton)) >= {("response", "a", "d"), ("precedence", "c", "b")}


def test_confidence_shows_under_noise_only(loans, noisy):
    assert any(text.startswith("99.") for text in texts(noisy._repr_svg_()))
    assert not any("%" in text for text in texts(stored(loans.store)._repr_svg_()))


def test_a_large_skeleton_is_cut_and_says_so(noisy, monkeypatch):
    monkeypatch.setattr(skeleton_graph, "MAX_ACTIVITIES", 6)
    monkeypatch.setattr(skeleton_graph, "MAX_RULES", 3)
    shown = texts(noisy.draw().svg)
    assert {"[start]", "[end]", "Submit", "Left out: 10 rarer activities."} <= set(shown)
    assert "Cancel" not in shown
    assert any(text.endswith("rules that matter least.") for text in shown)


def test_the_cap_is_not_spent_on_what_goes_without_saying(noisy, monkeypatch):
    monkeypatch.setattr(skeleton_graph, "MAX_RULES", 8)
    drawn = graph_of(noisy, relations=["response", "precedence"]).rules
    assert len(drawn) == 8
    assert not {"[start]", "[end]"} & set(drawn["target"])


def test_every_neighbour_has_a_line(noisy):
    for name in noisy.activities["activity"]:
        graph = graph_of(noisy, activities=[name], neighbours=True)
        tied = {end for line in graph.lines for end in (line.tail, line.head)}
        assert all(n in tied for n, it in enumerate(graph.activities) if it.is_neighbour)


def test_names_stay_text_in_svg_and_in_dot(hostile):
    skeleton = stored(hostile.store)
    assert set(HOSTILE) <= set(texts(skeleton.draw().svg))
    with pygraphviz.AGraph(string=skeleton.to_dot(hyper_arcs=False)) as graph:
        assert len(graph.nodes()) == len(HOSTILE) + 2
        assert set(HOSTILE) <= set(texts(graph.draw(format="svg", prog="dot")))


def test_contest_log_4_reads_as_in_section_4_2(reference):
    log = infixdb.load(reference / "logs" / "pdc2019" / "train" / "pdc_2019_4.xes.gz")
    graph = graph_of(log.skeleton(required=["as", "t"]))
    assert "118 cases" in graph.title
    assert {a.name: a.figures[1:] for a in graph.activities}["c"] == ("236", "2")
    assert rules_read_from(graph) >= {
        ("precedence", "c", "ak"),
        ("precedence", "c", "v"),
        ("response", "c", "as"),
        ("response", "am", "c"),
        ("not_coexistence", "ai", "aj"),
    }
    split = rules_read_from(graph_of(log.skeleton(required=["as", "t"], split=[("c", "c")])))
    assert {("response", "am", "c.1"), ("response", "c.0", "c.1")} <= split
    assert not [rule for rule in split if set(rule[1:]) == {"am", "c.0"}]


def test_labelled_exclusions_alone_do_not_crash_graphviz(noisy):
    assert "A and B never occur together" in texts(noisy.draw(relations=["not_coexistence"]).svg)
