from datetime import timedelta
from itertools import count

import pytest

from tests.logs import EPOCH, kept_apart, log_of, side_by_side, trace
from tests.mining.strategies import REWRITINGS, small_logs
from tests.naive import mining as naive
from tests.naive.variants import rows_of, text_of, tree_of


@pytest.fixture(scope="module")
def log():
    return log_of(side_by_side(small_logs(40)))


def mined(log, rewriting, keep):
    """For each small log: its trees with their instances by case, and its patterns by id."""
    ids = dict(log.mine(min_count=2, keep=keep, **rewriting).select("pattern", "pattern_id").rows())
    numbers, parts = count(1), []
    for cases in kept_apart(small_logs(40)):
        plain = [tree_of(case, leaf=lambda x: naive.Instance(x[0], [x[1:]])) for case in cases]
        trees = {f"c{next(numbers)}": naive.rewritten(tree, **rewriting) for tree in plain}
        by_text = {text_of(pattern): pattern for pattern in naive.patterns_in(trees.values())}
        parts.append((trees, {ids.pop(text): by_text[text] for text in by_text.keys() & ids}))
    assert not ids
    return parts


def extensions(log):
    pairs = log.sql("SELECT pattern_id, larger_pattern_id FROM pattern_extensions")
    return sorted(pairs.fetchall())


def figures(leaves):
    times = [time for leaf in leaves for time in getattr(leaf, "times", [])]
    first, last = min(start for start, _ in times), max(end for _, end in times)
    busy = len({minute for start, end in times for minute in range(start, end)})
    moments = [EPOCH + timedelta(minutes=minute) for minute in (first, last)]
    return *moments, 60 * busy, 60 * (last - first - busy), len(times)


@pytest.mark.parametrize("rewriting", REWRITINGS, ids=str)
def test_nodes_and_occurrences_follow_the_definition(log, rewriting):
    parts = mined(log, rewriting, "all")
    found = log.sql("""
        SELECT pattern_id, case_id, start_time, end_time, working_seconds, waiting_seconds,
            len(instance_ids)
        FROM pattern_occurrences""")
    assert len(found) > 100
    assert sorted(found.pl().rows()) == sorted(
        (number, case, *figures(leaves))
        for trees, patterns in parts
        for number, pattern in patterns.items()
        for case, tree in trees.items()
        for leaves in naive.occurrences(pattern, tree)
    )
    nodes = log.sql("""
        SELECT pattern_id, node_id, parent_id, position, operator,
            activity || CASE WHEN is_loop THEN '+' ELSE '' END
        FROM pattern_nodes ORDER BY ALL""")
    assert nodes.fetchall() == sorted(
        (n, *row) for _, patterns in parts for n, tree in patterns.items() for row in rows_of(tree)
    )


@pytest.mark.parametrize("keep", ["closed", "all"])
@pytest.mark.parametrize("rewriting", REWRITINGS, ids=str)
def test_extensions_are_the_nearest_larger_patterns(log, rewriting, keep):
    small = [patterns for _, patterns in mined(log, rewriting, keep) if len(patterns) < 80]
    expected = [pair for it in small for pair in naive.nearest_larger(it, naive.roots)]
    judged = set().union(*small)
    assert expected
    assert [pair for pair in extensions(log) if judged.intersection(pair)] == sorted(expected)


@pytest.mark.parametrize("keep", ["closed", "all"])
def test_extensions_of_nested_patterns_that_repeat_themselves(keep):
    texts = ["(a || b) -> (a || (c -> (a || b)))", "x || (a -> b -> a -> b -> {a, a, b, c})"]
    cases = [
        [("a", 0, 0), ("b", 0, 0), ("a", 1, 9), ("c", 2, 2), ("a", 4, 4), ("b", 4, 4)],
        [("x", 0, 30), *((name, n, n) for n, name in enumerate("abab", 1))]
        + [(name, 10 + 2 * n, 13 + 2 * n) for n, name in enumerate("aabc")],
        trace("a|b c a|b|c c a|b"),
    ]
    trees = list(map(tree_of, cases))
    assert list(map(text_of, trees[:2])) == texts
    log = log_of(cases)
    ids = dict(log.mine(min_count=1, keep=keep).select("pattern", "pattern_id").rows())
    patterns = {ids[text_of(it)]: it for it in naive.patterns_in(trees) if text_of(it) in ids}
    assert extensions(log) == naive.nearest_larger(patterns, naive.roots)


def test_timings_and_confidence():
    log = log_of([[("a", 0, 2), ("b", 5, 6), ("c", 9, 9)], trace("a b")])
    log.mine(min_count=1)
    assert log.sql("FROM pattern_timings WHERE pattern_id = 1").fetchall() == [
        (1, 2, 210, 210, 90, 120)
    ]
    assert log.sql("FROM pattern_extensions").fetchall() == [(1, 2, 0.5)]


def test_extensions_of_blocks_over_more_activities_than_a_word_has_bits():
    names = [f"n{number:02}" for number in range(70)]
    blocks = [names[:2], names[:3], names[61:64], names[61:65], names[3:]]
    log = log_of([trace("|".join(block)) for block in blocks])
    patterns = dict(log.mine(min_count=1).select("pattern_id", "activities").rows())
    assert sorted(patterns.values()) == sorted(blocks)
    assert extensions(log) == naive.nearest_larger(patterns, lambda p, q: {*p} <= {*q})


def test_extensions_of_patterns_that_differ_only_far_from_their_ends():
    rest = " ".join(f"n{number}" for number in range(70))
    log = log_of([trace(f"{block} {rest}") for block in ("a|b|c", "a|b", "b|c|d")])
    texts = dict(log.mine(min_count=1).select("pattern_id", "pattern").rows())
    found = log.sql("SELECT pattern_id, larger_pattern_id FROM pattern_extensions").fetchall()
    assert {tuple(texts[it].partition(" -> ")[0] for it in pair) for pair in found} == {
        ("n0", "(a || b)"),
        ("n0", "(b || c)"),
        ("(a || b)", "(a || b || c)"),
        ("(b || c)", "(a || b || c)"),
        ("(b || c)", "(b || c || d)"),
    }
