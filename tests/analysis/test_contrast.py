import json
from random import Random

import polars as pl
import pytest

import infixdb
from datasets.loans import SLOW_FRAGMENT
from infixdb.analysis import contrast as engine
from infixdb.analysis.options import ContrastOptions
from infixdb.analysis.outcomes import outcomes_of
from infixdb.analysis.study import Study
from infixdb.errors import OptionError, StorageError
from tests.logs import frame_of, log_of, side_by_side, trace
from tests.mining.strategies import REWRITINGS, small_logs
from tests.naive.analysis import compared, within_outcomes


def read(function, log):
    with log.store.session() as session:
        return function(session)


def with_measure(cases, values):
    """A mined log whose cases have a column called cost."""
    costs = pl.DataFrame({"case_id": [f"c{n + 1}" for n in range(len(cases))], "cost": values})
    log = infixdb.load(frame_of(cases).join(costs, on="case_id"))
    log.mine(min_count=2)
    return log


def test_the_planted_fragment_comes_first(loans):
    assert loans.contrast()["pattern"][0] == SLOW_FRAGMENT
    (first,) = read(engine.stored, loans).findings()
    assert first["headline"].startswith("Slower: adds 19.4 d per case")
    assert first["spent"].endswith("the wait from Request documents to Check fraud.")
    assert json.loads(json.dumps(first)) == first


def test_shuffled_durations_give_nothing(loans_file, loans):
    cases = loans.sql("SELECT case_id, duration_seconds FROM cases ORDER BY ALL").pl()
    durations = cases["duration_seconds"].to_list()
    shuffles = {f"shuffle_{n}": Random(n).sample(durations, len(durations)) for n in range(5)}
    shuffled = pl.DataFrame({"case_id": cases["case_id"].cast(str), **shuffles})
    events = pl.read_csv(loans_file, infer_schema=False)
    log = infixdb.load(events.join(shuffled, on="case_id"))
    log.mine()
    for measure in shuffles:
        table = log.contrast(measure=measure)
        assert table["q_value"].min() >= 0.01
        assert table["finding"].count() == 0
    assert read(engine.stored, log).note.startswith("No difference is beyond chance")


@pytest.mark.parametrize(
    ("options", "value"),
    [
        ({}, "duration_seconds"),
        ({"measure": "Instance_Count"}, "instance_count"),
        ({"where": "amount > 15000"}, "(amount > 15000)::INTEGER"),
    ],
)
def test_every_figure_agrees_with_scipy(loans, options, value):
    table = loans.contrast(**options, outcome="none")
    values = dict(loans.sql(f"SELECT case_id, {value} FROM cases").fetchall())
    members = dict(
        loans.sql("SELECT pattern_id, list(case_id) FROM pattern_cases GROUP BY 1").pl().rows()
    )
    for row in table.gather_every(2).to_dicts():
        ids = set(members[row["pattern_id"]])
        sides = [values[case] for case in ids], [values[case] for case in values.keys() - ids]
        expected = compared(*sides, is_rate="where" in options)
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-10)
    assert (table["q_value"] >= table["p_value"]).all()


def test_every_figure_is_that_of_like_with_like(loans):
    table = loans.contrast()
    study = read(lambda it: Study.of(it, ContrastOptions(), outcomes_of(it, None)), loans)
    cases = study.cases.select("case_id", "outcome", "value", alike=study.strata).rows()
    assert (
        len({it[1] for it in cases})
        < len({it[3] for it in cases})
        == len({it[1::2] for it in cases})
    )
    members = dict(
        loans.sql("SELECT pattern_id, list(case_id) FROM pattern_cases GROUP BY 1").pl().rows()
    )
    for row in table.drop_nulls("effect").gather_every(3).to_dicts():
        ids = set(members[row["pattern_id"]])
        rows = [(it[3], it[0] in ids, it[2]) for it in cases if row["outcome"] in (None, it[1])]
        expected = within_outcomes(rows)
        assert {name: row[name] for name in expected} == pytest.approx(expected)


def test_independent_delays_are_a_finding_each_and_their_echoes_are_none():
    random, cases, costs = Random(1), [], []
    for _ in range(600):
        is_big, is_small = random.random() < 0.3, random.random() < 0.2
        first = f"{random.choice('uv')} a b" if is_big else random.choice(["a", "b", "u", "v"])
        second = "c d" if is_small else random.choice("cd")
        cases.append(trace(f"s {first} {random.choice('mn')} {second} {random.choice('xy')}"))
        costs.append(random.gauss(10 * is_big + 3 * is_small, 1))
    table = with_measure(cases, costs).contrast(measure="cost", outcome="none")
    assert table.drop_nulls("finding")["pattern"].to_list() == ["a -> b", "c -> d"]
    assert (table["q_value"] < 0.01).sum() > 10


def test_a_group_holds_patterns_that_mark_the_same_or_the_opposite_cases():
    cases = [trace("a b x c d")] * 20 + [trace("a b y c d")] * 20 + [trace("e f")] * 40
    table = with_measure(cases, [9] * 40 + [2] * 40).contrast(measure="cost", outcome="none")
    assert table.drop_nulls("finding")["pattern"].to_list() == ["a -> b"]
    assert set(table.filter(group_id=1)["pattern"]) >= {"a -> b", "c -> d", "e -> f"}


def test_the_rounds_of_a_loop_are_one_story():
    rounds = list(range(1, 9)) * 30
    log = with_measure([trace("a " * n) for n in rounds], rounds)
    log.contrast(measure="cost", outcome="none")
    found = log.sql("SELECT item, added_per_round FROM findings").fetchall()
    assert found == [("a, more than once", pytest.approx(1))]


@pytest.mark.parametrize("rewriting", REWRITINGS, ids=str)
def test_the_time_inside_is_that_of_pattern_timings(rewriting):
    log = log_of(side_by_side(small_logs(20)))
    ids = log.mine(min_count=2, **rewriting)["pattern_id"].to_list()
    with log.store.session() as session:
        found = session.query("analysis/inside", pattern_ids=ids, most=100).fetchall()
    expected = log.sql("SELECT pattern_id, median_seconds FROM pattern_timings").fetchall()
    assert dict(found) == dict(expected) != {}


def test_cases_without_a_value_are_left_out_and_an_empty_side_is_not_tested():
    cases = [trace("s t a b")] * 3 + [trace("s t c d")] * 2 + [trace("s t")] * 2
    log = with_measure(cases, [4.0, 6.0, None, None, float("nan"), 1.0, 2.0])
    table = log.contrast(measure="cost", outcome="none").sort("pattern")
    figures = table.select("cases_with", "cases_without", "value_with", "value_without", "effect")
    assert figures.rows() == [(4, 0, 3, None, None), (2, 2, 5, 1.5, 1), (0, 4, None, 3, None)]
    assert table["q_value"].to_list() == [None, table["p_value"][1], None]


def test_a_boolean_column_is_a_rate():
    log = with_measure([trace("a b")] * 4 + [trace("c")] * 2, [True] * 3 + [False] * 3)
    assert log.contrast(measure="cost", outcome="none").select("value_with", "value_without").row(
        0
    ) == (0.75, 0)


def test_a_log_without_times_can_be_contrasted_by_a_condition():
    events = frame_of([trace("a b")] * 20 + [trace("c")] * 20).select("case_id", "activity")
    log = infixdb.load(events, order_by="row")
    with pytest.raises(StorageError, match="infixdb mine"):
        log.contrast()
    log.mine()
    with pytest.raises(OptionError, match="No case has a value for duration_seconds"):
        log.contrast()
    assert read(engine.leading, log) is None
    log.contrast(where="instance_count = 2", outcome="none")
    (finding,) = read(engine.leading, log).findings()
    assert (finding["item"], finding["added"], finding["spent"]) == ("a -> b", 1, "")


def test_no_patterns_give_an_empty_table_and_a_constant_measure_a_message():
    log = with_measure([trace("a b"), trace("c d e")], [5, 5])
    assert log.contrast().is_empty()
    assert log.contrast(where="case_id = 'c1'").is_empty()
    with pytest.raises(OptionError, match="Every case has the same cost"):
        log.contrast(measure="cost", outcome="none")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "channel"}, r"numeric column of cases \(duration_seconds, .*amount"),
        ({"measure": "amount", "where": "true"}, "only one of"),
        ({"where": "amount < 0"}, "No case meets"),
        ({"where": "amount > 0"}, "Every case meets"),
        ({"where": "colour = 1"}, "where must be a condition"),
        ({"among": "colour = 1"}, "among must be a condition"),
        ({"among": "amount < 0"}, "Use another `among`"),
        ({"outcome": "colour"}, "outcome must be a column"),
        ({"outcome": "case_id"}, "limit for outcomes"),
        ({"label": "big"}, "`label` names a condition"),
        ({"ignore": "amont"}, "Did you mean 'amount'"),
        ({"top": 0}, "top must be"),
    ],
)
def test_a_mistake_names_its_remedy(loans, options, message):
    with pytest.raises(OptionError, match=message):
        loans.contrast(**options)


def test_the_command_prints_what_a_read_only_log_computes(cli, loans_file):
    with infixdb.load(loans_file, "loans.duckdb") as log:
        log.mine()
    with infixdb.open("loans.duckdb", read_only=True) as log:
        computed = read(engine.leading, log)
    printed = " ".join(cli("contrast", "loans.duckdb", "--top", 1).stdout.split())
    (first,) = computed.findings()
    assert f"1. {SLOW_FRAGMENT} {first['headline']} {first['spent']}" in printed
    assert computed.note in printed


def test_digits_in_a_column_of_text_are_a_measure():
    frame = frame_of([trace("a b"), trace("a c")]).with_columns(
        amount=pl.col("case_id").str.replace("c", "10")
    )
    log = infixdb.load(frame)
    log.mine()
    assert sorted(log.contrast(measure="amount", outcome="none")["value_with"]) == [101, 102]
