from collections import Counter
from itertools import permutations

import duckdb
import pytest

import infixdb
from infixdb.errors import LimitError
from infixdb.trees.tree import MAX_DEPTH
from tests.examples import drawn
from tests.logs import frame_of, interval_cases, log_of
from tests.naive import variants as naive


@pytest.fixture(scope="module")
def cases():
    return drawn(interval_cases("abcd", min_size=7, max_size=12, horizon=12), 250) + drawn(
        interval_cases(), 250
    )


@pytest.fixture(scope="module", params=["sequential", "concurrent"])
def rule(request):
    return request.param


@pytest.fixture(scope="module")
def log(cases, rule):
    return log_of(cases, back_to_back=rule)


def variants_by_case(log):
    return dict(
        log.sql("SELECT case_id, variant FROM cases JOIN variants USING (variant_id)").fetchall()
    )


def nested(rounds):
    return [
        instance
        for level in range(rounds)
        for instance in (("a", 2 * level, 2 * level), ("b", 2 * level + 1, 2 * rounds + 1))
    ]


def test_trees_and_their_nodes_follow_the_definition(log, cases, rule):
    trees = [naive.tree_of(case, lambda x, y: naive.precedes(x, y, rule)) for case in cases]
    assert variants_by_case(log) == {f"c{n}": naive.text_of(t) for n, t in enumerate(trees, 1)}

    ranking = sorted(Counter(trees).items(), key=lambda item: (-item[1], naive.text_of(item[0])))
    assert log.sql("SELECT variant_id, case_count, size FROM variants").fetchall() == [
        (number, count, len(naive.rows_of(tree))) for number, (tree, count) in enumerate(ranking, 1)
    ]
    nodes = "SELECT variant_id, node_id, parent_id, position, operator, activity FROM variant_nodes"
    assert log.sql(nodes).fetchall() == [
        (number, *row) for number, (tree, _) in enumerate(ranking, 1) for row in naive.rows_of(tree)
    ]


def test_relations_follow_the_definition(log, cases, rule):
    def before(x, y):
        return naive.precedes(x, y, rule)

    pairs, holders = Counter(), {}
    for number, case in enumerate(cases):
        for x, y in permutations(case, 2):
            relations = {
                "eventually_follows": before(x, y),
                "directly_follows": before(x, y)
                and not any(before(x, z) and before(z, y) for z in case),
                "concurrent": not before(x, y) and not before(y, x),
            }
            for key in [(relation, x[0], y[0]) for relation, holds in relations.items() if holds]:
                pairs[key] += 1
                holders.setdefault(key, set()).add(number)
    found = log.sql(
        "SELECT * EXCLUDE (total_waiting_seconds, mean_waiting_seconds) FROM activity_relations"
    )
    assert set(found.fetchall()) == {
        (*key, count, len(holders[key])) for key, count in pairs.items()
    }


def test_the_macro_gives_the_same_variants_for_any_table(cases, rule):
    connection = duckdb.connect()
    infixdb.register(connection)
    connection.register("instances", frame_of(cases))
    found = connection.sql(f"FROM concurrency_variants('instances', back_to_back := '{rule}')")
    assert dict(found.fetchall()) == {
        f"c{n}": naive.text_of(naive.tree_of(case, lambda x, y: naive.precedes(x, y, rule)))
        for n, case in enumerate(cases, 1)
    }


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("(1, 'a', 5, 4)", "ends before it starts"),
        ("(1, NULL, 4, 5)", "no activity"),
        ("(1, 'a', '5/3/2024', '6/3/2024')", "are text"),
    ],
)
def test_the_macro_refuses_bad_rows(row, problem):
    connection = duckdb.connect()
    infixdb.register(connection)
    connection.sql(f"CREATE VIEW v (case_id, activity, start_time, end_time) AS VALUES {row}")
    with pytest.raises(duckdb.Error, match=problem):
        connection.sql("FROM concurrency_variants('v')").fetchall()


def test_names_never_read_as_syntax():
    names = ["a,b", "it's", "p -> q", "[start]", "C++", "wait...", 'say "hi"', "x\ty", "é-1", "a|b"]
    log = log_of([[(name, at, at) for at, name in enumerate(names)]])
    assert variants_by_case(log) == {"c1": " -> ".join(map(naive.spelled, names))}


def test_deep_nesting_is_cut_up_to_the_limit():
    log = log_of([nested(MAX_DEPTH // 2)])
    assert log.sql("SELECT max(depth) FROM variant_nodes").fetchall() == [(MAX_DEPTH - 1,)]
    with pytest.raises(LimitError, match="nested"):
        log_of([nested(MAX_DEPTH)])


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("sepsis", {}, "sepsis.variants"),
        ("production", {}, "production.variants"),
        ("production", {"back_to_back": "concurrent"}, "production_touching.variants"),
        ("production", {}, "production.activity_relations"),
    ],
)
def test_public_logs_give_the_expected_tables(public_log, expected_rows, name, options, expected):
    rows = expected_rows(expected)
    table = public_log(name, **options).sql(f"FROM {expected.split('.')[1]}").pl()
    assert set(table.select(rows.columns).rows()) == set(rows.rows())


def test_twin_instances_do_not_cancel_out_in_a_fingerprint():
    tail = [("b", 0, 0), ("c", 1, 1), ("d", 2, 2)]
    log = log_of([[("a", 0, end), ("a", 0, end), *tail] for end in (0, 1, 2)])
    assert len(set(variants_by_case(log).values())) == 3
