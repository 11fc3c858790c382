from itertools import permutations, product
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import classification
from datasets.process_models import random_model
from infixdb.alignments.align import Alignments
from infixdb.alignments.orders import Order, Orders
from infixdb.discovery import skeleton
from infixdb.errors import LimitError, OptionError
from infixdb.models.process_tree import net_of_tree
from tests.examples import trying
from tests.logs import log_of, trace


def orders(words, count=1):
    return [Order(word, range(len(word)), range(len(word)), count) for word in words]


def accepted(tree, words):
    costs = Alignments(net_of_tree(tree), Orders(orders(words))).costs
    return {word for word, cost in zip(words, costs, strict=True) if cost == 0}


def reachable(start, pairs):
    found = {start}
    while more := {after for before, after in pairs if before in found} - found:
        found |= more
    return found


def assert_sound_workflow_net(net):
    (source,), (sink,) = net.initial, net.final
    assert not any(source in t.gives or sink in t.takes for t in net.transitions)
    markings, steps, fired = [frozenset(net.initial)], set(), set()
    for marking in markings:
        for t in net.transitions:
            if marking.issuperset(t.takes):
                assert not (marking - {*t.takes}) & {*t.gives}
                after = marking - {*t.takes} | {*t.gives}
                steps.add((after, marking))
                fired.add(t)
                markings += [after] * (after not in markings)
    assert fired == set(net.transitions)
    assert reachable(frozenset(net.final), steps) == set(markings)


@trying(40)
@given(st.lists(st.text("abcd", max_size=7), min_size=1, max_size=8), st.sampled_from([1, 30]))
def test_the_net_is_a_sound_workflow_net_that_allows_its_traces(words, count):
    tree = skeleton.tree_of(orders(words, count))
    assert accepted(tree, words) == set(words)
    assert_sound_workflow_net(net_of_tree(tree))


@pytest.mark.parametrize(
    "language",
    [
        "vaccs vcacs",  # The paper's duplicate c, one concurrent and one after.
        "axyb ayxb cxyd cyxd",  # A later choice depends on an earlier one.
        "ab ac abc acb",  # An inclusive choice.
        "abc cd ac",  # The same activity in several branches.
    ],
)
def test_filters_and_splitters_find_the_exact_language(language):
    words = language.split()
    letters = sorted(set("".join(words)))
    tried = {"".join(it) for size in range(5) for it in product(letters, repeat=size)}
    tried |= {"".join(it) for word in words for it in permutations(word)}
    assert accepted(skeleton.tree_of(orders(words, 40)), sorted(tried)) == set(words)


def test_past_the_budget_of_filters_the_traces_still_fit(monkeypatch):
    monkeypatch.setattr(skeleton, "MAX_FILTERS", 0)
    random = Random(0)
    model = random_model(random)
    words = [model.play(random) for _ in range(60)]
    assert accepted(skeleton.tree_of(orders(words)), words) == set(words)


def test_discover_leaves_noise_out_and_takes_overlap_for_concurrency():
    noisy = ["b|c d e f", "a c d e f", "a b d e f", "a b|c e f", "a b|c d f", "a b|c d e"]
    log = log_of([trace(text) for text in ["a b|c d e f"] * 182 + noisy * 3])
    model = log.discover(method="skeleton")
    assert accepted(model.tree, ["abcdef", "acbdef", "abcef"]) == {"abcdef", "acbdef"}
    assert model.fitting_share == pytest.approx(0.91)


def test_what_the_method_cannot_do_is_refused(monkeypatch):
    log = log_of([trace("a b c")])
    with pytest.raises(OptionError, match="finds the noise"):
        log.discover(method="skeleton", noise=0.1)
    monkeypatch.setattr(skeleton, "MAX_ACTIVITIES", 2)
    with pytest.raises(LimitError, match="3 activities"):
        log.discover(method="skeleton")


@pytest.mark.slow
def test_the_contest_of_2019(reference):
    results = classification.contest_2019(reference, classification.by_skeleton_net)
    assert sum(result.correct for result in results) >= 867
