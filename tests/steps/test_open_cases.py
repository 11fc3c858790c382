"""Telling open cases, and allowing for them."""

import random
from itertools import product
from statistics import mean

import duckdb
import polars as pl
import pytest

import infixdb
from benchmarks.open_cases import f_scores
from infixdb.errors import OptionError
from tests.logs import frame_of, log_of, trace
from tests.naive import skeleton as naive

CASES = [trace(text) for text in ("a b z", "a b z", "a c b z", "a c", "b a")]


def column(log, query):
    return sorted(value for (value,) in log.sql(query).fetchall())


def open_ids(log):
    found = column(log, "SELECT case_id FROM cases WHERE is_open")
    assert found == column(log, "FROM open_case_ids")
    return found


def arrivals(count, now):
    """A case comes every 10 minutes. Also returns those that go on after `now`."""
    chance, cases = random.Random(0), []
    for number in range(count):
        times = [10 * number + step + chance.randrange(40) for step in (0, 60, 120)]
        cases.append([(name, at, at) for name, at in zip("abz", times, strict=True)])
    running = [f"c{n}" for n, case in enumerate(cases, 1) if case[0][1] <= now < case[-1][1]]
    return [[it for it in case if it[1] <= now] for case in cases], sorted(running)


def test_the_estimate_finds_the_running_cases_however_the_events_arrive():
    cases, running = arrivals(100, now=900)
    whole = log_of(cases)
    assert open_ids(whole) == running
    rows = frame_of(cases).sample(fraction=1, shuffle=True, seed=0)
    grown = infixdb.load(rows.head(100))
    grown.append(rows.tail(-100))
    assert open_ids(grown) == running
    part = whole.filter("part", forbidden="b")
    part.derive(granularity="minute")
    assert open_ids(part) == column(part, "SELECT case_id FROM cases") != []
    assert part.store.require("load")["now"] == whole.store.require("load")["now"]
    whole.derive(open_cases="none")
    assert open_ids(whole) == []


def daily(texts):
    return [
        [(name, at + 1440 * day, at + 1440 * day) for name, at, _ in trace(text)]
        for day, text in enumerate(texts)
    ]


def test_recent_cases_that_lack_the_usual_endings_are_open_however_long_they_are_silent():
    texts = ["a b", *["a b pay", "a reject"] * 45, "a", "a b", "a reject", "a b", "a", "a", "a"]
    assert open_ids(log_of(daily(texts))) == ["c92", "c93", "c95", "c96", "c97", "c98"]


def test_a_broken_off_export_shows_even_where_some_older_cases_stopped_midway():
    older = ["a b", *["a b b b z"] * 9] * 18
    found = open_ids(log_of(daily(older + ["a b b", "a b", "a b b b z"] * 7)))
    assert found == [f"c{n}" for n in range(181, 202) if n % 3]


@pytest.mark.parametrize(
    "texts",
    [
        ["a b z", "a b z", "a b z", "a b z", "a b"] * 20,
        ["a b z"] * 50 + ["a b"] * 50,
        ["a b z"] * 90 + ["a b y"] * 10,
    ],
    ids=["some always stop early", "the last step was given up", "it was renamed"],
)
def test_another_way_of_ending_is_not_a_broken_off_export(texts):
    assert set(open_ids(log_of(daily(texts)))) <= {"c100"}


def test_the_sample_log_is_complete():
    assert open_ids(infixdb.load("datasets/loans.csv")) == []


def test_a_small_log_has_only_the_cases_with_running_work_open():
    assert open_ids(log_of(CASES)) == []
    is_running = (pl.col("case_id") == "c4") & (pl.col("activity") == "c")
    rows = frame_of(CASES).with_columns(pl.when(~is_running).then("end_time"))
    assert open_ids(infixdb.load(rows)) == ["c4"]


def test_end_activities_decide_and_open_durations_do_not_count():
    with pytest.raises(OptionError, match="Did you mean 'z'"):
        log_of(CASES, end_activity="Z")
    log = log_of(CASES[2:], end_activity="z")
    assert open_ids(log) == ["c2", "c3"]
    assert log.totals()["median_seconds"] == 180
    log.append(frame_of([[], [("z", 9, 9)]]))
    log.derive()
    assert open_ids(log) == ["c3"]
    log.mine(min_count=1)
    compared = log.contrast().select(pl.col("cases_with") + pl.col("cases_without"))
    assert set(compared.to_series()) == {2}


def test_a_column_called_is_open_stays_its_owner_s():
    database = duckdb.connect()
    log = infixdb.load(frame_of(CASES), database, end_activity="z")
    log.append(frame_of([[("y", 9, 9)]]).with_columns(**{"case:is_open": pl.lit("late")}))
    assert column(log, "SELECT DISTINCT is_open FROM cases WHERE is_open NOTNULL") == ["late"]
    log.sql("ALTER TABLE cases DROP is_open")
    log.sql("ALTER TABLE cases ADD is_open INTEGER DEFAULT 7")
    log = infixdb.load(frame_of(CASES), database, end_activity="z", replace=True)
    assert column(log, "SELECT DISTINCT is_open FROM cases") == [7]
    assert column(log, "FROM open_case_ids") == ["c4", "c5"]


def random_cases(seed, count):
    chance = random.Random(seed)
    steps = ["a", "b", "c", "a|b", "z"]
    return [trace(" ".join(chance.choices(steps, k=chance.randint(1, 5)))) for _ in range(count)]


def test_closed_only_equals_a_log_of_the_closed_cases():
    log = log_of(random_cases(0, 40), end_activity="z")
    closed = log.filter("closed", where="NOT is_open")
    for options in ({"min_count": 1}, {"weight": "variants", "count": "root", "keep": "maximal"}):
        assert log.mine(closed_only=True, **options).equals(closed.mine(**options))
    for function in ("mine_infixes", "log_skeleton"):
        found = log.sql(f"FROM {function}(closed_only := true)").fetchall()
        assert found == log.sql(f"FROM {function}(log := 'closed')").fetchall() != []
    running = log.filter("running", where="is_open")
    for step in (running.mine, running.skeleton):
        with pytest.raises(OptionError, match="No case is closed"):
            step(closed_only=True)


@pytest.mark.parametrize("options", [{}, {"boundary": ["c"]}, {"split": [["a", "b"]]}])
def test_an_obligation_is_a_rule_that_some_continuation_satisfies(options):
    learnt = [trace("a b c a b z"), trace("a b c b c a b z")]
    cases = learnt + [
        case for case in random_cases(1, 25) if "z" not in dict.fromkeys(x[0] for x in case)
    ]
    log = log_of(cases, end_activity="z")
    log.skeleton(closed_only=True, **options)
    verdicts = dict(log.check().select("case_id", "fits").rows())
    model = naive.Skeleton(learnt, **options)
    endings = [[*first, *[more] * n] for first, more, n in product(["", "b"], "abcz", (1, 2, 3, 4))]
    for number, case in enumerate(cases, 1):
        unmet = model.violations(case)
        broken = unmet.intersection(
            *(
                model.violations(case + [(name, at, at) for at, name in enumerate(ending, 9)])
                for ending in endings
            )
        )
        for view, expected in (("violations", broken), ("obligations", unmet - broken)):
            rows = log.sql(
                f"SELECT relation, source, target FROM {view} WHERE case_id = 'c{number}'"
            )
            assert set(rows.fetchall()) == expected, (view, case)
        assert verdicts[f"c{number}"] == (not broken)


def test_classify_judges_the_open_and_closed_cases_of_an_order_apart():
    cases, running = arrivals(100, now=900)
    log = log_of([*cases, cases[0][:2]])
    rejected = log.classify(against="main").filter(~pl.col("fits"))["case_id"]
    assert rejected.to_list() == ["c101"]
    assert column(log, "SELECT DISTINCT case_id FROM obligations") == running


def test_the_summaries_tell_of_open_cases(cli, tmp_path):
    frame_of(CASES).write_csv(tmp_path / "log.csv")
    told = "2 cases are still open, for lack of z."
    assert told in cli("analyze", "log.csv", "--end-activity", "z").output
    assert told in (tmp_path / "log.html").read_text()
    assert "2 open cases may yet meet" in cli("check", "log.duckdb").output


@pytest.mark.parametrize(
    ("name", "least"), [("bpi2012", 0.95), ("bpi2020_prepaid", 0.9), ("sepsis", 0.4)]
)
def test_the_estimate_on_public_logs_that_are_cut_off(public_log, name, least):
    assert mean(f_scores(public_log(name), (0.3, 0.5, 0.7))) >= least


def test_a_whole_log_has_hardly_any_open_cases(public_log):
    totals = public_log("bpi2020_prepaid").totals()
    assert totals["open_cases"] <= 0.01 * totals["cases"]


@pytest.mark.parametrize("cases", [2, 40])
def test_running_work_is_open_though_its_activity_has_never_ended(cases):
    frame = frame_of([[("a", n, n + 5), ("b", n + 9, n + 9)] for n in range(0, 20 * cases, 20)])
    running = frame.tail(1).with_columns(activity=pl.lit("c"), end_time=None)
    log = infixdb.load(pl.concat([frame, running], how="vertical_relaxed"))
    assert log.sql("FROM open_case_ids").fetchall() == [(f"c{cases}",)]
