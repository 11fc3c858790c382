import duckdb
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import infixdb
from infixdb.mining.search import Finder
from tests.examples import trying
from tests.logs import log_of, trace
from tests.mining.strategies import mining_options, rewritings, similar_cases
from tests.naive import mining as naive
from tests.naive.variants import SEQUENCE, nodes_of, text_of, tree_of


def tree_precedes(tree, x, y):
    for node in nodes_of(tree):
        if not naive.is_leaf(node) and node[0] == SEQUENCE:
            places = {id(leaf): at for at, child in enumerate(node[1]) for leaf in nodes_of(child)}
            if places.get(id(x), len(node[1])) < places.get(id(y), -1):
                return True
    return False


def finds(tree, patterns, before=()):
    if not patterns:
        return True
    return any(
        finds(tree, patterns[1:], leaves)
        for leaves in naive.occurrences(patterns[0], tree)
        if all(tree_precedes(tree, x, y) for x in before for y in leaves)
    )


@trying(100)
@given(similar_cases(), rewritings, st.randoms(use_true_random=False))
def test_searches_follow_the_definition(cases, rewriting, dice):
    plain = [tree_of(case, leaf=lambda x: naive.Instance(x[0], [])) for case in cases]
    assume(naive.is_small(plain))
    trees = [naive.rewritten(tree, **rewriting) for tree in plain]
    pool = sorted([*naive.patterns_in(trees), *"abcz" * 3], key=text_of)
    finder = Finder(map(text_of, plain))
    for _ in range(8):
        patterns = dice.choices(pool, k=dice.choice([1, 1, 2, 3]))
        search = " ... ".join(map(text_of, patterns))
        found = finder.containing(search, fold_loops=rewriting["fold_loops"])
        assert found == {n for n, tree in enumerate(trees) if finds(tree, patterns)}, search
        counts = finder.occurrences(text_of(patterns[0]), fold_loops=rewriting["fold_loops"])
        if not naive.is_leaf(patterns[0]):
            expected = [len(naive.occurrences(patterns[0], tree)) for tree in trees]
            assert [counts[n] for n in range(len(trees))] == expected


@pytest.mark.parametrize(
    ("variant", "search", "found"),
    [
        ("a -> (b || x || (c -> d -> e))", "a -> (b || (c -> d))", True),
        ("a -> (b || (z -> c -> d))", "a -> (b || (c -> d))", False),
        ("a -> (b || c)", "a -> b", False),
        ("a -> (b || c)", "a ... b", True),
        ("a -> (b || c)", "b ... c", False),
        ("a -> b -> b -> c", "a->b+ ->c->[end]", True),
        ('"[start]" -> a', "[start] -> a", False),
        ('"x -> (" -> a', '"x -> (" -> "a"', True),
        ("(a->b) -> (d||c)", "b -> (c || d)", True),
        (None, "a", None),
    ],
)
def test_contains_infix(variant, search, found):
    connection = duckdb.connect()
    infixdb.register(connection)
    assert connection.sql("SELECT contains_infix(?, ?)", params=[variant, search]).fetchall() == [
        (found,)
    ]


@pytest.fixture(scope="module")
def log():
    return log_of([trace("a a b|c d"), trace("a b|c|e d b|c"), trace("a a b|c d")])


@trying(20)
@given(options=mining_options)
def test_mine_infixes_takes_every_option(log, options):
    arguments = ", ".join(f"{name} := ${name}" for name in options)
    assert log.sql(f"FROM mine_infixes({arguments})", options).pl().equals(log.mine(**options))


def test_register_changes_nothing_and_works_read_only(tmp_path):
    file = tmp_path / "log.duckdb"
    log_of([trace("a b")], database=file, name="orders").close()
    with duckdb.connect(file, read_only=True) as connection:
        settings = connection.sql("SELECT name, value FROM duckdb_settings()").fetchall()
        infixdb.register(connection)
        infixdb.register(connection)
        found = connection.sql("SELECT pattern FROM mine_infixes(log := 'orders')").fetchall()
        assert found == [("a -> b",)]
        assert connection.sql("SELECT name, value FROM duckdb_settings()").fetchall() == settings
