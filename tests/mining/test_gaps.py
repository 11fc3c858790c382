import random
from collections import Counter

import polars as pl
import pytest

from infixdb.errors import LimitError, OptionError
from infixdb.mining import budget
from infixdb.mining.miner import Miner
from infixdb.mining.options import MiningOptions
from infixdb.mining.search import Finder
from infixdb.mining.variants import Variants
from infixdb.pictures.chevrons import chevrons
from infixdb.trees.reading import nodes_of_texts
from tests.logs import log_of, trace
from tests.mining.strategies import REWRITINGS, mutated, random_tree
from tests.mining.test_miner import one_date, summary
from tests.mining.test_views import extensions
from tests.naive import gaps as naive
from tests.naive.mining import Instance, nearest_larger, rewritten, size
from tests.naive.variants import text_of, tree_of

CASES = [
    [("a", 0, 1), ("x", 2, 20), ("b", 3, 4), ("a", 6, 7), ("c", 9, 12), ("c", 25, 26)],
    [("a", 0, 1), ("x", 2, 20), ("b", 3, 4), ("c", 9, 12), ("a", 22, 22), ("b", 22, 22)],
    trace("a a b|c a|a c"),
    trace("b a|c c"),
]


def similar_trees(dice):
    while True:
        original = random_tree(dice, "abc")
        trees = [mutated(dice, "abc", original) for _ in range(dice.randint(2, 4))]
        if all(4 < size(tree) < 9 for tree in trees):
            return [tree for tree in trees for _ in range(dice.randint(1, 2))]


@pytest.mark.parametrize("seed", range(36))
def test_every_option_agrees_with_brute_force(seed, monkeypatch):
    dice = random.Random(seed)
    trees = similar_trees(dice)
    options = {
        dice.choice(["min_count", "min_count", "top"]): dice.randint(1, 3),
        "max_gaps": dice.choice([1, 2, "any"]),
        "keep": dice.choice(["all", "closed", "closed", "maximal"]),
        "weight": dice.choice(["cases", "variants"]),
        "max_size": dice.choice([None, None, dice.randint(3, 7)]),
        **dice.choice(REWRITINGS),
    }
    if seed % 10 == 0:
        monkeypatch.setattr(budget, "BATCH", 64)
    counts = Counter(trees)
    nodes = nodes_of_texts(list(map(text_of, counts)))
    variants = Variants(nodes, nodes.activities, pl.Series(counts.values()), len(trees))
    found = Miner(variants, MiningOptions(**options)).mine().patterns
    assert summary(found) == naive.mine(trees, **options), options


@pytest.fixture(scope="module")
def log():
    return log_of(CASES)


@pytest.mark.parametrize("rewriting", [REWRITINGS[0], REWRITINGS[-1]], ids=str)
def test_the_views_follow_the_definition(log, rewriting):
    mined = log.mine(min_count=1, max_gaps=2, max_size=5, keep="all", **rewriting)
    ids = dict(mined.select("pattern", "pattern_id").rows())
    expected, patterns = [], {}
    for number, case in enumerate(CASES, 1):
        tree = rewritten(tree_of(case, leaf=lambda x: Instance(x[0], [x[1:]])), **rewriting)
        for pattern in naive.supports_in([(tree, 1)], 2, 5):
            patterns[pattern_id := ids[naive.text(pattern)]] = pattern
            for parts in naive.occurrences(pattern, tree):
                times = [[t for leaf in part for t in getattr(leaf, "times", [])] for part in parts]
                starts, ends = [min(t)[0] for t in times], [max(e for _, e in t) for t in times]
                waits = [60 * (start - end) for start, end in zip(starts[1:], ends, strict=False)]
                figures = 60 * (ends[-1] - starts[0]), waits, sum(map(len, times))
                expected.append((pattern_id, f"c{number}", *figures))
    columns = "pattern_id, case_id, duration_seconds, gap_seconds, len(instance_ids)"
    found = log.sql(f"SELECT {columns} FROM pattern_occurrences").fetchall()
    assert sorted(found) == sorted(expected)
    assert set(log.sql("FROM pattern_cases").fetchall()) == {row[:2] for row in expected}
    counted = log.features(values="occurrences").drop("case_id").sum().row(0)
    assert dict(enumerate(counted, 1)) == Counter(row[0] for row in expected)

    roots = "count(*) FILTER (parent_id IS NULL) - 1"
    nodes = log.sql(f"SELECT pattern_id, max(node_id), {roots} FROM pattern_nodes GROUP BY 1")
    assert sorted(nodes.fetchall()) == mined.select("pattern_id", "size", "gap_count").rows()


def test_extensions_are_the_nearest_larger_patterns(log):
    ids = dict(log.mine(min_count=2, max_gaps=2, keep="all").select("pattern", "pattern_id").rows())
    every = naive.supports_in([(tree_of(case), 1) for case in CASES], 2, None)
    patterns = {ids[naive.text(p)]: p for p in every if naive.text(p) in ids}
    assert extensions(log) == nearest_larger(patterns, naive.matches_in) != []


def test_sql_mines_the_same(log):
    found = log.sql("FROM mine_infixes(min_count := 2, max_gaps := 'any')").pl()
    assert found.equals(log.mine(min_count=2, max_gaps="any"))
    found = log.sql(
        "FROM mine_infixes(min_count := 1, max_gaps := 1, start_end := true, keep := 'all')"
    )
    row = (
        found.pl()
        .filter(pattern="[start] -> b ... c")
        .select("activities", "activity_count", "kind")
    )
    assert row.rows() == [(["b", "c"], 2, "prefix")]


@pytest.mark.parametrize("file", ["bpi2012.any.3927", "sepsis.1.105", "sepsis.any.315"])
def test_expected_patterns(public_log, expected_rows, file):
    name, max_gaps, min_count = file.split(".")
    expected = expected_rows(f"{name}.cases.gaps_{max_gaps}.{min_count}.patterns")
    for keep, rows in {"all": expected, "closed": expected.filter("is_closed")}.items():
        found = public_log(name).mine(max_gaps=max_gaps, min_count=int(min_count), keep=keep)
        assert set(found.select(rows.columns).rows()) == set(rows.rows())


def test_closed_patterns_are_found_without_listing_the_others():
    names = [f"a{n}" for n in range(30)]
    log = log_of([trace(" ".join(names)), trace(" x ".join(names))])
    found = log.mine(min_count=2, max_gaps="any", max_patterns=1)
    assert found["pattern"].to_list() == [" ... ".join(names)]
    assert len(log_of(one_date(40, 50, lambda n: 0.2 * (n < 2))).mine(max_gaps="any")) == 4
    with pytest.raises(LimitError, match="lower max_gaps"):
        log.mine(min_count=2, max_gaps="any", max_patterns=100, keep="all")


@pytest.mark.parametrize("max_gaps", [1, 2, "any"])
def test_closed_patterns_in_loops_are_those_among_all(max_gaps):
    openings = ["s x", "s y", "s", "s x y"]
    log = log_of([trace(f"{it} {'a b|c ' * (2 + n // 2)} e") for n, it in enumerate(openings)])
    every = log.mine(min_count=2, max_gaps=max_gaps, keep="all")
    closed = log.mine(min_count=2, max_gaps=max_gaps)
    assert closed["gap_count"].max() > 0
    assert closed.drop("pattern_id").equals(every.filter("is_closed").drop("pattern_id"))


def test_the_parts_of_a_long_loop_are_laid_out_once():
    log = log_of([trace(f"s {it} {'a b|c ' * 150}") for it in "xy"])
    (pattern,) = log.mine(min_count=2, max_gaps="any", max_patterns=1)["pattern"]
    assert pattern == "s ... " + " -> ".join(["a -> (b || c)"] * 150)


@pytest.mark.parametrize(
    ("options", "problem"),
    [({"max_gaps": 1, "count": "root"}, "root"), ({"max_gaps": "all"}, "from 0 up, or any")],
)
def test_a_wrong_option_names_the_remedy(options, problem):
    with pytest.raises(OptionError, match=problem):
        MiningOptions(**options)


def test_a_pattern_with_gaps_can_be_searched_and_drawn():
    finder = Finder(["a -> b ... c || d", "a ... b"])
    found = [finder.containing(it) for it in ("a -> b", "a ... b", "b ... d", "c ... d")]
    assert found == [{0}, {0, 1}, {0}, set()]
    steps = chevrons("a -> b ... c || d", is_pattern=True)
    assert ["some time later" in step.body for step in steps] == [False, False, True, False]
