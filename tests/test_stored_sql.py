"""Views and functions give the same rows to every caller, from the log that was meant."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

import duckdb
import polars as pl
import pytest

import infixdb
from benchmarks.settings import SAMPLE
from infixdb.errors import OptionError
from tests import caller_settings
from tests.logs import frame_of, log_of, trace


@pytest.fixture(scope="module")
def lookalikes(tmp_path_factory):
    """A log with every step's results, whose names differ only in case or accent."""
    dice = random.Random(1)
    texts = ["a|A|á|a B b a a", "A|á|a b B a", "a B á a|A b", "[START] a A a A.1 z", "a A Z"]
    cases = [trace(text) for text in texts * 2]
    cases += [
        [
            (dice.choice("aAábB"), n, n + dice.choice([0, 1, 2, 4]))
            for n in dice.choices(range(9), k=7)
        ]
        for _ in range(6)
    ]
    cases += [[(name, 2 * start + 5, 2 * end + 5) for name, start, end in case] for case in cases]
    ids = [first + second for first in "cCçÇ" for second in "eEéÉèÈêÊ"]
    frame = frame_of(cases).with_columns(
        pl.col("case_id").replace({f"c{number}": name for number, name in enumerate(ids, 1)}),
        resource=pl.col("activity").reverse(),
    )
    path = tmp_path_factory.mktemp("lookalikes") / "log.duckdb"
    with infixdb.load(frame, path) as log:
        log.mine(min_count=4, keep="all")
        log.skeleton(noise=0.3)
        log.check()
        log.calendar(hours="Mon 00:03-00:09")
        log.causes()
        log.trend()
        log.align(Path(__file__).parents[1] / "datasets" / "loans.ptml")
    return path


def test_no_view_or_function_depends_on_the_callers_settings(lookalikes):
    with duckdb.connect(lookalikes, read_only=True) as connection:
        infixdb.register(connection)
        assert caller_settings.differences(connection) == []


def test_nor_on_duckdb_1_4(lookalikes):
    if not (python := os.environ.get("INFIXDB_OLD_PYTHON")):
        pytest.skip("INFIXDB_OLD_PYTHON does not name a Python that has DuckDB 1.4")
    command = [python, "-I", caller_settings.__file__, lookalikes]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout) == []


def test_the_rows_of_a_view_join_to_text_of_any_collation(lookalikes):
    with duckdb.connect(lookalikes, read_only=True) as connection:
        connection.execute("CREATE TEMP TABLE mine AS SELECT 'CE' COLLATE nocase AS case_id")
        for view in (
            "pattern_occurrences",
            "violations",
            "concurrency_variants('activity_instances')",
        ):
            found = connection.sql(f"SELECT v.case_id FROM {view} AS v JOIN mine USING (case_id)")
            assert {name.lower() for (name,) in found.fetchall()} == {"ce"}


@pytest.mark.parametrize("view", ["pattern_occurrences", "pattern_timings"])
def test_a_filter_on_the_pattern_reaches_the_scan(lookalikes, view):
    with duckdb.connect(lookalikes, read_only=True) as connection:
        ((_, plan),) = connection.sql(
            f"EXPLAIN (FORMAT json) FROM {view} WHERE pattern_id = 7"
        ).fetchall()
    step = next(steps_that_mention("pattern_id = 7", json.loads(plan)))
    (scan,) = step["children"] or [step]
    assert scan["extra_info"]["Table"].endswith(".patterns")


@pytest.fixture(scope="module")
def mined_sample(tmp_path_factory):
    file = tmp_path_factory.mktemp("mined") / "log.duckdb"
    with infixdb.load(SAMPLE, file) as log:
        log.mine(max_gaps=1, min_support=0.3)
    return file


@pytest.mark.parametrize("view", ["pattern_occurrences", "pattern_timings"])
@pytest.mark.parametrize("choice", ["pattern_id = 7", "pattern = 'Submit -> Screen'"])
def test_a_join_that_picks_a_pattern_works_out_no_other(mined_sample, view, choice):
    query = f"EXPLAIN (FORMAT json) FROM {view} JOIN patterns USING (pattern_id) WHERE {choice}"
    with duckdb.connect(mined_sample, read_only=True) as connection:
        ((_, plan),) = connection.sql(query).fetchall()
    # The first named step holds the patterns for which the view is worked out.
    wanted, _ = next(steps_that_mention("CTE Name", json.loads(plan)))["children"]
    assert any(steps_that_mention("Filters", [wanted]))


def steps_that_mention(text, steps):
    for step in steps:
        if text in str(step["extra_info"]):
            yield step
        yield from steps_that_mention(text, step["children"])


def test_times_with_and_without_a_zone_are_refused():
    log = log_of([trace("a b")])
    log.sql("""CREATE TEMP VIEW mixed AS
        SELECT * REPLACE (start_time::TIMESTAMP AS start_time) FROM activity_instances""")
    with pytest.raises(duckdb.Error, match=r"OptionError: Only one .* has a time zone"):
        log.sql("FROM concurrency_variants('mixed')").fetchall()


def test_a_sub_log_reads_the_log_that_is_named():
    log = log_of([trace("a b"), trace("a c")])
    few = log.filter("few", required=["b"])
    for function in ("log_skeleton", "mine_infixes"):
        whole, part = (each.sql(f"FROM {function}()").fetchall() for each in (log, few))
        assert whole != part
        assert few.sql(f"FROM {function}(log := 'main')").fetchall() == whole
        assert log.sql(f"FROM {function}(log := 'few')").fetchall() == part


def test_a_stored_macro_never_reads_another_database(tmp_path):
    ours, theirs, copy = (tmp_path / f"{name}.duckdb" for name in ("ours", "theirs", "a.copy"))
    log_of([trace("x y")], database=ours).close()
    with log_of([trace("a b"), trace("a c")], database=theirs) as log:
        log.derive(back_to_back="concurrent")
        whole = log.skeleton().rules.rows()
        part = log.filter("few", required=["b"]).skeleton().rules.rows()
    shutil.copy(theirs, copy)
    with duckdb.connect(copy) as client:
        assert client.sql("FROM log_skeleton(log := 'few')").fetchall() == part
        client.execute("USE few")
        assert client.sql("FROM log_skeleton()").fetchall() == whole
    for current in (ours, ":memory:"):
        with duckdb.connect(current) as client:
            client.execute(f"ATTACH '{theirs}' AS bi (READ_ONLY)")
            with pytest.raises(duckdb.Error, match=r"OptionError: .*log := 'alias\.main'"):
                client.sql("SELECT count(*) FROM bi.log_skeleton()").fetchall()
            assert client.sql("FROM bi.log_skeleton(log := 'bi.main')").fetchall() == whole


@pytest.fixture(scope="module")
def orders():
    return log_of([trace("Open Pay Pay.1 Close"), trace("Open Cancel [end] Close")])


@pytest.mark.parametrize(
    ("options", "refusal"),
    [
        ({"required": "Pay", "noise": ".5 %"}, None),
        ({"required": ["[end]"], "boundary": ["[end]", '"[end]"']}, None),
        ({"split": [["Pay", '"Pay.1"'], ["Pay.0", "Open"]], "boundary": ["Pay", "Pay.0.1"]}, None),
        ({"required": ["Pay.0"], "split": [["Pay", "Open"]]}, "required: .* 'Pay.0'"),
        ({"forbidden": ['"Pay"']}, "forbidden: .* Did you mean 'Pay'"),
        ({"split": [["Open.1", "Pay"]]}, "split: .* Did you mean 'Open'"),
        ({"split": [["Open", "Pay"], ["Close", "Open"]]}, "Did you mean 'Open.0'"),
        ({"split": [["Open", "[end]"]]}, "Did you mean '\"\\[end\\]\"'"),
        ({"boundary": ["Close.0"]}, "boundary: .* Did you mean 'Close'"),
        ({"required": ["Pay"], "forbidden": ["Open"]}, "No case is left"),
        ({"required": ["zzz"]}, "There are: 'Cancel', 'Close', "),
        ({"split": ["Open", "Pay"]}, "split .* pairs"),
        ({"noise": "100%"}, "noise must be"),
    ],
)
def test_the_function_and_the_step_take_the_same_options(orders, options, refusal):
    call = f"FROM log_skeleton({', '.join(f'{name} := ${name}' for name in options)})"
    if refusal is None:
        assert orders.sql(call, options).fetchall() == orders.skeleton(**options).rules.rows()
        return
    with pytest.raises(OptionError, match=refusal):
        orders.skeleton(**options)
    for query in (call, f"SELECT count(*) {call} WHERE relation = 'response'"):
        with pytest.raises((duckdb.Error, OptionError), match=refusal):
            orders.sql(query, options).fetchall()
