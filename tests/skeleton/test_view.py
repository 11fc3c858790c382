from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from infixdb.errors import OptionError
from infixdb.skeleton.reduction import transitive_reduction
from tests.logs import log_of, trace


@pytest.fixture(scope="module")
def skeleton():
    return log_of(map(trace, ["a b p q e", "a b x y e"])).skeleton()


def edges(skeleton, relation=None, **options):
    shown = skeleton.view(**options).edges
    return {row[1] + row[2] for row in shown.rows() if relation in (None, row[0])}


def test_implied_rules_are_left_out(skeleton):
    expected = {"[start]a", "ab", "be", "pq", "qe", "xy", "ye", "e[end]"}
    assert edges(skeleton, "response") == expected


def test_reduction_is_over_the_activities_shown(skeleton):
    assert skeleton.view(activities=["a", "e"]).edges.rows() == [
        ("response", "a", "e", 1),
        ("precedence", "e", "a", 1),
    ]


def test_a_negative_rule_shows_only_where_no_stronger_one_does(skeleton):
    assert edges(skeleton, "not_precedence") == {"bp", "bx"}
    assert edges(skeleton, "not_response") == {"eq", "ey"}
    assert edges(skeleton, activities=["a", "b", "e"], relations="not_response") == {"ba", "eb"}


def test_not_coexistence_is_between_the_representatives_shown(skeleton):
    assert edges(skeleton, "not_coexistence") == {"px"}
    assert edges(skeleton, activities=["q", "x", "y"], relations=["not_coexistence"]) == {"qx"}


def test_neighbours_are_directly_tied_to_a_chosen_activity(skeleton):
    view = skeleton.view(activities=["q"], neighbours=True)
    assert dict(view.nodes.select("activity", "is_neighbour").rows()) == {
        "e": True,
        "p": True,
        "q": False,
        "x": True,
    }
    assert edges(skeleton, activities=["q"], neighbours=True) == {"pq", "qp", "qe", "eq", "qx"}


def test_nothing_chosen_shows_nothing(skeleton):
    assert edges(skeleton, activities=[]) == edges(skeleton, relations=[]) == set()


def test_mistakes(skeleton):
    with pytest.raises(OptionError, match="Did you mean 'a'"):
        skeleton.view(activities=["A"])
    with pytest.raises(OptionError, match="must be one of response"):
        skeleton.view(relations=["follows"])


@settings(max_examples=200)
@given(st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5)).filter(lambda e: e[0] != e[1])))
def test_reduction_keeps_cycles_and_what_no_third_component_implies(pairs):
    def paths(pairs):
        found = set(pairs)
        while longer := {(a, d) for (a, b), (c, d) in product(found, pairs) if b == c} - found:
            found |= longer
        return found

    matrix = np.array([[(a, b) in pairs for b in range(6)] for a in range(6)])
    kept = set(map(tuple, np.argwhere(transitive_reduction(matrix)).tolist()))
    onward = {(a, b) for a, b in paths(pairs) if (b, a) not in paths(pairs)}
    assert kept == {
        (a, b) for a, b in pairs if not any({(a, c), (c, b)} <= onward for c in range(6))
    }
    assert paths(kept) == paths(pairs)
