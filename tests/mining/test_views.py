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
    larger = {
        p: {q for q in patterns if p != q and naive.roots(patterns[p], patterns[q])}
        for _, patterns in mined(log, rewriting, keep)
        if len(patterns) < 80
        for p in patterns
    }
    found = log.sql("SELECT pattern_id, larger_pattern_id FROM pattern_extensions").fetchall()
    assert any(larger.values())
    assert sorted(pair for pair in found if larger.keys() & pair) == sorted(
        (p, q) for p in larger for q in larger[p] if not any(q in larger[r] for r in larger[p])
    )


def test_timings_and_confidence():
    log = log_of([[("a", 0, 2), ("b", 5, 6), ("c", 9, 9)], trace("a b")])
    log.mine(min_count=1)
    assert log.sql("FROM pattern_timings WHERE pattern_id = 1").fetchall() == [
        (1, 2, 210, 210, 90, 120)
    ]
    assert log.sql("FROM pattern_extensions").fetchall() == [(1, 2, 0.5)]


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
