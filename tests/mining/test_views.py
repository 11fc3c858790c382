from datetime import timedelta

from hypothesis import assume, given
from hypothesis import strategies as st

from tests.logs import EPOCH, log_of, trace
from tests.mining.strategies import rewritings, similar_cases
from tests.naive import mining as naive
from tests.naive.variants import rows_of, text_of, tree_of


def mined(cases, rewriting, keep):
    """The log, its trees with their instances, and the stored patterns as trees."""
    trees = [tree_of(case, leaf=lambda x: naive.Instance(x[0], [x[1:]])) for case in cases]
    assume(naive.is_small(trees))
    trees = [naive.rewritten(tree, **rewriting) for tree in trees]
    by_text = {text_of(pattern): pattern for pattern in naive.patterns_in(trees)}
    log = log_of(cases)
    stored = log.mine(min_count=2, keep=keep, **rewriting).select("pattern_id", "pattern").rows()
    return log, trees, {number: by_text[text] for number, text in stored}


def figures(leaves):
    times = [time for leaf in leaves for time in getattr(leaf, "times", [])]
    first, last = min(start for start, _ in times), max(end for _, end in times)
    busy = len({minute for start, end in times for minute in range(start, end)})
    moments = [EPOCH + timedelta(minutes=minute) for minute in (first, last)]
    return *moments, 60 * busy, 60 * (last - first - busy), len(times)


@given(similar_cases(), rewritings)
def test_nodes_and_occurrences_follow_the_definition(cases, rewriting):
    log, trees, patterns = mined(cases, rewriting, "all")
    found = log.sql("""
        SELECT pattern_id, case_id, start_time, end_time, working_seconds, waiting_seconds,
            len(instance_ids)
        FROM pattern_occurrences""")
    assert sorted(found.pl().rows()) == sorted(
        (number, f"c{case}", *figures(leaves))
        for number, pattern in patterns.items()
        for case, tree in enumerate(trees, 1)
        for leaves in naive.occurrences(pattern, tree)
    )
    nodes = log.sql("""
        SELECT pattern_id, node_id, parent_id, position, operator,
            activity || CASE WHEN is_loop THEN '+' ELSE '' END
        FROM pattern_nodes ORDER BY ALL""")
    assert nodes.fetchall() == [(n, *row) for n, tree in patterns.items() for row in rows_of(tree)]


@given(similar_cases(), rewritings, st.sampled_from(["closed", "all"]))
def test_extensions_are_the_nearest_larger_patterns(cases, rewriting, keep):
    log, _, patterns = mined(cases, rewriting, keep)
    assume(len(patterns) < 80)
    larger = {
        p: {q for q in patterns if p != q and naive.roots(patterns[p], patterns[q])}
        for p in patterns
    }
    found = log.sql("SELECT pattern_id, larger_pattern_id FROM pattern_extensions").fetchall()
    assert sorted(found) == sorted(
        (p, q) for p in patterns for q in larger[p] if not any(q in larger[r] for r in larger[p])
    )


def test_timings_and_confidence():
    log = log_of([[("a", 0, 2), ("b", 5, 6), ("c", 9, 9)], trace("a b")])
    log.mine(min_count=1)
    assert log.sql("FROM pattern_timings WHERE pattern_id = 1").fetchall() == [
        (1, 2, 210, 210, 90, 120)
    ]
    assert log.sql("FROM pattern_extensions").fetchall() == [(1, 2, 0.5)]
