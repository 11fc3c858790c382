import random
from collections import Counter
from unittest.mock import patch

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import infixdb
from infixdb.errors import LimitError, OptionError
from infixdb.mining import budget, closure, extension
from infixdb.mining.miner import Miner
from infixdb.mining.options import MiningOptions
from infixdb.mining.variants import Variants
from infixdb.trees.reading import nodes_of_texts
from tests.examples import drawn, trying
from tests.logs import frame_of, log_of, side_by_side, trace
from tests.mining.strategies import mining_options, similar_trees, small_logs
from tests.naive import mining as naive
from tests.naive.variants import text_of, tree_of


def summary(patterns):
    rows = patterns.select("pattern", "support", "is_closed", "is_maximal").rows()
    assert len({row[0] for row in rows}) == len(rows)
    return {row[0]: row[1:] for row in rows}


@pytest.fixture(scope="module")
def log():
    return log_of([trace("a b")])


def one_date(activities, cases, missing):
    dice = random.Random(1)
    return [
        [(f"a{n:02}", 0, 0) for n in range(activities) if dice.random() > missing(n)]
        for _ in range(cases)
    ]


def test_every_option_agrees_with_brute_force():
    cases = side_by_side(small_logs(12))
    log, trees = log_of(cases), list(map(tree_of, cases))
    for options in drawn(mining_options, 24):
        assert summary(log.mine(**options)) == naive.mine(trees, **options), options


@trying(120)
@given(similar_trees(), mining_options, st.sampled_from([0, closure._SHORT_WALK]))
def test_nested_trees_agree_with_brute_force(trees, options, short_walk):
    counts = Counter(trees)
    nodes = nodes_of_texts(list(map(text_of, counts)))
    variants = Variants(nodes, nodes.activities, pl.Series(counts.values()), len(trees))
    with patch.object(closure, "_SHORT_WALK", short_walk):
        found = Miner(variants, MiningOptions(**options)).mine().patterns
    assert summary(found) == naive.mine(trees, **options)


@pytest.mark.parametrize("keep", ["closed", "all"])
def test_batches_do_not_change_the_result(keep, monkeypatch):
    cases = [trace(text) for text in ("a|b|c d a|b", "a|b d a|b|c", "a|c d b|c", "d a|b|c d")]
    monkeypatch.setattr(budget, "BATCH", 4)
    found = summary(log_of(cases).mine(min_count=2, keep=keep))
    assert found == naive.mine(map(tree_of, cases), min_count=2, keep=keep)


def test_a_pattern_has_its_figures_and_ids_go_by_support_then_text():
    log = log_of([trace("b a a c|d")] * 2 + [trace("b a a"), trace("x")])
    patterns = log.mine(min_count=2, start_end=True, fold_loops=True)
    whole = "[start] -> b -> a+ -> (c || d) -> [end]"
    assert not patterns["is_included"].any()
    assert patterns.drop("is_included").rows() == [
        (1, "[start] -> b -> a+", 3, 0.75, 3, 2, 4, ["a", "b"], 2, "prefix", True, False, 0),
        (2, whole, 2, 0.5, 2, 1, 8, list("abcd"), 4, "variant", True, True, 0),
    ]
    assert log.sql("FROM patterns").pl().equals(patterns)


def test_a_share_is_read_as_a_decimal():
    log = log_of([trace("a b")] * 7 + [trace("c")] * 93)
    assert [len(log.mine(min_support=share)) for share in (0.07, "7%", 0.071)] == [1, 1, 0]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"min_support": 5}, "min_count"),
        ({"min_support": 0.1, "min_count": 2}, "only one"),
        ({"min_count": 0}, "whole number"),
        ({"keep": "some"}, "closed, maximal, all"),
        ({"support": 3}, "min_support"),
    ],
)
def test_a_wrong_option_names_the_remedy(log, options, problem):
    with pytest.raises(OptionError, match=problem):
        log.mine(**options)


def test_forty_activities_on_one_date_give_few_closed_patterns():
    patterns = log_of(one_date(40, 200, lambda n: 0.2 * (n < 3))).mine()
    assert patterns["activity_count"].sort().to_list() == [37, 38, 38, 38, 39, 39, 39, 40]


def test_a_long_case_is_one_closed_pattern():
    log = log_of([[(f"a{n}", n, n) for n in range(120)]])
    assert log.mine(max_patterns=1)["size"].to_list() == [121]


def test_too_many_patterns_are_refused_and_the_old_ones_stay():
    log = log_of(one_date(30, 1000, lambda _: 0.1))
    pairs = log.mine(max_size=3)
    assert len(pairs) == 30 * 29 // 2
    for options in ({}, {"max_size": 3, "max_patterns": len(pairs) - 1}):
        with pytest.raises(LimitError, match="max_size"):
            log.mine(**options)
    assert log.sql("FROM patterns").pl().equals(pairs)
    assert len(log.mine(top=40)) >= 40


@pytest.mark.parametrize(("weight", "share"), [("cases", 3 / 4), ("variants", 1 / 2)])
def test_a_share_counts_a_case_once_however_many_roots_it_has(weight, share):
    log = log_of([trace("a|b c a|b d a|b")] * 3 + [trace("x")])
    (found,) = log.mine(count="root", weight=weight).filter(pattern="a || b").rows(named=True)
    assert found["support"] == 3 * found["case_count" if weight == "cases" else "variant_count"]
    assert found["share"] == share


def test_a_memory_limit_refuses_only_what_does_not_fit():
    cases = [trace("|".join("abcdefghijklmnopqr"))]
    log = infixdb.load(frame_of(cases), memory_limit="350MB")
    with pytest.raises(LimitError, match="raise memory_limit"):
        log.mine(keep="all")
    assert len(log.mine(keep="all", max_size=3)) == 18 * 17 // 2


def test_a_frequent_stretch_that_is_too_long_is_refused_before_any_search(monkeypatch):
    log = log_of([trace(f"{start} {'a b|c ' * 1100}") for start in "xy"] + [trace("x y")] * 3)
    assert log.mine(min_count=3)["pattern"].to_list() == ["x -> y"]
    monkeypatch.delattr(extension.Extender, "first_steps")
    with pytest.raises(LimitError, match="2,000 steps"):
        log.mine(min_count=2)
