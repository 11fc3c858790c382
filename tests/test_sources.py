"""The SQL functions give on a table or view what the stored steps give on its log."""

import random

import duckdb
import polars as pl
import pytest

import infixdb
from tests.logs import frame_of, log_of, trace


def random_cases(seed, count, activities="abcd"):
    dice = random.Random(seed)
    cases = [
        [
            (dice.choice(activities), start, start + dice.choice([0, 0, 1, 2, 5]))
            for start in dice.choices(range(12), k=dice.randint(1, 7))
        ]
        for _ in range(count)
    ]
    return cases + dice.choices(cases, k=count)


def rows(connection, query, values=None):
    return connection.sql(f"FROM ({query}) ORDER BY ALL", params=values).pl().rows()


def call(function, options, *more):
    return f"FROM {function}({', '.join([*more, *(f'{name} := ${name}' for name in options)])})"


@pytest.fixture(scope="module")
def bare():
    """A connection without any log."""
    with duckdb.connect() as connection:
        connection.execute("SET TimeZone = 'UTC'")
        infixdb.register(connection)
        yield connection


@pytest.mark.parametrize(
    ("back_to_back", "times"),
    [
        ("sequential", "start_time, end_time"),
        (
            "concurrent",
            "start_time::TIMESTAMP_NS AS start_time, end_time::TIMESTAMP_NS AS end_time",
        ),
        ("sequential", 'end_time::TIMESTAMP AS "Timestamp"'),
    ],
)
def test_each_function_equals_its_step(bare, back_to_back, times):
    bare.register("frame", frame_of(random_cases(len(times), 60)).to_arrow())
    # The view has the name of a stage of the functions.
    bare.execute(f"CREATE OR REPLACE VIEW orders AS SELECT case_id, activity, {times} FROM frame")
    log = infixdb.load(bare.table("orders").pl(), back_to_back=back_to_back, open_cases="none")
    source = f"source := 'orders', back_to_back := '{back_to_back}'"

    variants = "SELECT case_id, variant FROM cases JOIN variants USING (variant_id)"
    assert rows(bare, f"FROM concurrency_variants({source[10:]})") == rows(log, variants)
    for options in (
        {"min_count": 2, "weight": "variants", "start_end": True},
        {"min_support": 0.2, "max_gaps": 1},
    ):
        found = rows(bare, call("mine_infixes", options, source), options)
        assert found == log.mine(**options).rows() != []
    options = {"noise": 0.3, "required": ["a"], "split": [["a", "b"]], "boundary": ["c"]}
    found = bare.sql(call("log_skeleton", options, source), params=options).fetchall()
    assert found == log.skeleton(**options).rules.rows() != []
    for asked in ("'a', 'b'", "'c', 'c', every := true"):
        found = rows(bare, f"FROM time_between({asked}, {source})")
        assert found == rows(log, f"FROM time_between({asked})") != []
    assert bare.sql("FROM duckdb_tables()").fetchall() == []


@pytest.mark.parametrize(
    ("back_to_back", "options"),
    [
        ("sequential", {"noise": 0.4}),
        ("concurrent", {"noise": 0.2, "forbidden": "d", "split": [("a", "b")], "boundary": "c"}),
    ],
)
def test_violations_equal_the_stored_check(back_to_back, options):
    with duckdb.connect() as connection:
        log = log_of(random_cases(1, 12), database=connection, back_to_back=back_to_back)
        log.skeleton(**options)
        cases = random_cases(2, 40, "abcde")
        other = log_of(
            cases, database=connection, name="other", back_to_back=back_to_back, open_cases="none"
        )
        other.check(against="main")
        stored = """
            SELECT case_id, relation, source, target, start_time, weight, rule, explanation
            FROM violations
            LEFT JOIN (SELECT instance_id, start_time FROM activity_instances) USING (instance_id)
        """
        connection.execute("SET TimeZone = 'UTC'")
        connection.register("today", frame_of(cases).to_arrow())
        found = rows(connection, "FROM skeleton_violations('today', against := 'main')")
        assert found == rows(other, stored) != []
        with pytest.raises(duckdb.Error, match="has no skeleton"):
            rows(connection, "FROM skeleton_violations('today', against := 'other')")


@pytest.fixture(scope="module")
def small():
    log = log_of([trace("a b"), trace("a c")])
    log.skeleton()
    return log


FUNCTIONS = [
    "concurrency_variants('v')",
    "mine_infixes(source := 'v')",
    "log_skeleton(source := 'v')",
    "time_between('a', 'b', source := 'v')",
    "skeleton_violations('v')",
]


def counted(log, columns, function, where="true"):
    log.sql(
        f"CREATE OR REPLACE TEMP VIEW v AS SELECT {columns} FROM activity_instances WHERE {where}"
    )
    return log.sql(f"SELECT count(*) FROM {function}").pl().item()


@pytest.mark.parametrize("function", FUNCTIONS)
def test_every_function_names_a_missing_column(small, function):
    with pytest.raises(duckdb.Error, match=r"no column case_id\. It has ticket, activity"):
        counted(small, "case_id AS ticket, activity, end_time", function)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("case_id, end_time", "no column activity"),
        ("case_id, activity, end_time AS done", "start_time, end_time or timestamp. It has .*done"),
        ("case_id, activity, start_time, end_time AS done", "the times start_time and done"),
        ("case_id, activity, end_time AS timestamp, start_time AS started", "and started"),
        ("case_id, activity, end_time AS timestamp, 'START' AS lifecycle", "lifecycle has starts"),
        ("case_id, NULL AS activity, end_time", "A row has no activity"),
    ],
)
def test_a_wrong_column_is_named(small, columns, message):
    with pytest.raises(duckdb.Error, match=message):
        counted(small, columns, FUNCTIONS[0])


@pytest.mark.parametrize(
    ("function", "message"),
    [
        ("mine_infixes(source := 'v', closed_only := true)", "closed_only needs a loaded log"),
        ("log_skeleton(back_to_back := 'concurrent')", "back_to_back is for a source"),
        ("time_between('a', 'b', source := 'v')", "needs timestamps"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(small, function, message):
    with pytest.raises(duckdb.Error, match=message):
        counted(small, "case_id, activity, position AS start_time", function)


def test_an_empty_source_has_no_results(small):
    for function in FUNCTIONS:
        assert counted(small, "*", function, where="false") == 0


def test_an_infinite_end_overlaps_all_that_follows(bare):
    bare.execute("""CREATE OR REPLACE VIEW running (case_id, activity, start_time, end_time) AS
        VALUES (7, 'a', DATE '2024-01-01', DATE 'infinity'), (7, 'b', DATE '2024-01-02', NULL)""")
    found = bare.sql("FROM concurrency_variants('running')").pl()
    assert found.equals(pl.DataFrame({"case_id": [7], "variant": ["a || b"]}))
